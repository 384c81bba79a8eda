#include <fmt/core.h>

#include "kilnsight/pipeline/names.hpp"
#include "station/http/endpoints.hpp"
#include "station/journal/history.hpp"
#include "station/journal/retention.hpp"

namespace kilnsight::station {
namespace {

/// Prometheus' text format. No label holds a user's text, so none needs escaping.
class MetricsText {
 public:
  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = fmt::format("kilnsight_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }
  void sample(std::string_view suffix, auto value) { text_ += fmt::format("{}{} {}\n", name_, suffix, value); }
  void gauge(std::string_view name, std::string_view help, std::int64_t value) {
    begin(name, "gauge", help);
    sample("", value);
  }
  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

}  // namespace

void get_metrics(const Call& call) {
  const Status status = call.service.status();
  const Counters counters = call.service.monitor().counters();
  MetricsText metrics;

  metrics.begin("results_total", "counter", "Inspection results since the station started.");
  for (const auto& [verdict, count] : counters.results) {
    metrics.sample(fmt::format(R"({{route="{}",reason="{}"}})", name_of(verdict.first), name_of(verdict.second)),
                   count);
  }
  metrics.begin("image_seconds", "histogram", "Time from an image joining the queue to its being on disk.");
  for (std::size_t bucket = 0; bucket < counters.within.size(); ++bucket) {
    metrics.sample(fmt::format(R"(_bucket{{le="{}"}})", Counters::kLatencyBounds[bucket]), counters.within[bucket]);
  }
  metrics.sample(R"(_bucket{le="+Inf"})", counters.images);
  metrics.sample("_sum", counters.seconds);
  metrics.sample("_count", counters.images);

  metrics.begin("alarm", "gauge", "1 while the alarm stands.");
  for (const std::string& name : names_of(Alarm{})) {
    metrics.sample(fmt::format(R"({{name="{}"}})", name), status.alarms.count(from_name<Alarm>(name).value()));
  }
  metrics.gauge("working", "1 while parts are taken and recorded.", status.working() ? 1 : 0);
  metrics.gauge("shadow", "1 in shadow mode.", status.setup.shadow ? 1 : 0);
  metrics.gauge("product", "The number of the running product.", status.setup.product_number());
  metrics.gauge("queued_images", "Images in the queue.", status.queued);
  metrics.gauge("open_reviews", "Parts that wait for a reviewer.", call.service.journal().read(open_reviews));
  metrics.gauge("image_bytes", "Size of the images in the journal.", call.service.journal().read(image_bytes));
  metrics.gauge("disk_free_bytes", "Free space for the journal.",
                static_cast<std::int64_t>(std::filesystem::space(call.service.settings().data).available));
  call.exchange.respond(200, "text/plain; version=0.0.4; charset=utf-8", metrics.text());
}

}  // namespace kilnsight::station
