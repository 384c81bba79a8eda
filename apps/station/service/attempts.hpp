#pragma once

#include "station/part.hpp"

// The rules of views and attempts for one part.
namespace kilnsight::station {

/// Starts the part's next attempt.
void begin_attempt(OpenPart& part, const Setup& setup, Instant began);

int views_needed(const OpenPart& part);
/// In the present attempt.
int views_come(const OpenPart& part);
bool has_come(const OpenPart& part, const std::string& view);

/// The view that an image shows. With one view to a part every image is another attempt at it, whatever its name.
std::string view_of(const OpenPart& part, const Arrival& arrival);

/// Adds each page as a view.
void add_shots(OpenPart& part, const std::string& view, const std::vector<Evidence>& pages);

/// The verdict on all of the part's shots so far. One that can have no further attempt goes to review, not `resample`.
Record decide_part(const OpenPart& part);

Answer answer_for(const OpenPart& part, const Record& record, RowId result);

}  // namespace kilnsight::station
