#pragma once

#include <functional>

#include "station/journal/database.hpp"
#include "station/part.hpp"

// Parts that wait for a view or another attempt are stored too, so that a restart loses none of their shots.
namespace kilnsight::station {

RowId store_image(Database& db, std::string_view bytes);

/// Gives the part its row if it has none. Every shot's image must be stored.
void save_open_part(Database& db, OpenPart& part);
void drop_open_part(Database& db, RowId row);

using FindProduct = std::function<std::shared_ptr<const Product>(const std::string& name)>;

/// The stored parts, with their images analysed again. Each is due `lifetime` after it was saved; if that is before
/// `now`, it has lapsed.
std::vector<OpenPart> load_open_parts(Database& db, const FindProduct& find_product, Duration lifetime, Instant now);

/// Evidence that a frame, which would have given `page`, is its camera's last one again.
Evidence repeated_view(const Evidence& page);

}  // namespace kilnsight::station
