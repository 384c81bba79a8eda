#include <fmt/format.h>

#include "base/wording.hpp"
#include "kilnsight/fuzzy/outliers.hpp"
#include "table/clustered_table.hpp"
#include "table/outcome.hpp"

namespace kilnsight::table {
namespace {

std::vector<int> counted_from_one(std::vector<int> indices) {
  for (int& index : indices) ++index;
  return indices;
}

Names cluster_names(const ClusteredTable& found) {
  Names names;
  for (int number = 1; number <= found.options.clusters; ++number) names.push_back(std::to_string(number));
  return names;
}

Sheet membership_sheet(const ClusteredTable& found) {
  Sheet sheet = Sheet::of(found.table);
  sheet.add("cluster", counted_from_one(found.labels));
  sheet.add_each("membership_", cluster_names(found), found.normalised);
  sheet.add("belonging", found.belonging);
  std::vector<Cell>& marks = sheet.add("outlier").cells;
  marks.resize(found.labels.size());
  for (const int row : found.outliers) marks[row] = "yes";
  return sheet;
}

Sheet centre_sheet(const ClusteredTable& found) {
  std::vector<int> sizes(found.options.clusters);
  for (const int label : found.labels) ++sizes[label];
  Sheet sheet;
  sheet.add("centre", cluster_names(found));
  sheet.add("samples", sizes);
  sheet.add_each("", found.space.names(found.table.features), found.centres, false);
  return sheet;
}

Sheet validity_sheet(const std::vector<fuzzy::Validity>& curve) {
  Sheet sheet{{{"clusters"}, {"partition_coefficient"}, {"xie_beni"}}};
  for (const fuzzy::Validity& point : curve) {
    sheet.add_row({point.clusters, point.partition_coefficient, point.xie_beni});
  }
  return sheet;
}

std::string outlier_sentence(const std::vector<int>& numbers) {
  if (numbers.empty()) return "No outliers.";
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(numbers), 20);
  return fmt::format("Outliers to check (belonging under {}), the least first: sample {}{}.", fuzzy::kOutlierBelow,
                     fmt::join(numbers.begin(), numbers.begin() + shown, ", "),
                     shown < std::ssize(numbers) ? fmt::format(" and {} more", std::ssize(numbers) - shown) : "");
}

Names cluster_warnings(const ClusteredTable& found) {
  Names warnings;
  for (const auto& [earlier, later] : found.clustering.merged) {
    warnings.push_back(fmt::format("Warning: centres {} and {} have merged. Lower --fuzzifier or --clusters.",
                                   earlier + 1, later + 1));
  }
  if (!found.clustering.converged) {
    warnings.push_back(fmt::format("Warning: memberships were still moving after {} iterations. Raise --iterations.",
                                   found.clustering.iterations));
  }
  return warnings;
}

Outcome cluster_outcome(const ClusteredTable& found) {
  const fuzzy::Clustering& clustering = found.clustering;
  const fuzzy::Validity validity = fuzzy::validity(clustering);
  std::vector<int> merged;
  for (const auto& [earlier, later] : clustering.merged) merged.push_back(later + 1);

  Outcome outcome{
      .rows = membership_sheet(found), .appendices = {centre_sheet(found)}, .notes = cluster_warnings(found)};
  outcome.notes.insert(outcome.notes.begin(), found.table.note());
  outcome.facts = {{"method", name_of(found.options.method)},
                   {"clusters", found.options.clusters},
                   {"fuzzifier", found.options.fuzzifier},
                   {"features", found.space.names(found.table.features)},
                   {"centres", found.centres},
                   {"objective", clustering.objective},
                   {"partition_coefficient", validity.partition_coefficient},
                   {"xie_beni", validity.xie_beni},
                   {"iterations", clustering.iterations},
                   {"converged", clustering.converged},
                   {"merged", merged},
                   {"outliers", counted_from_one(found.outliers)},
                   {"validity", validity_sheet(found.choice.curve)},
                   {"memberships", clustering.memberships}};
  if (!found.choice.curve.empty()) outcome.appendices.push_back(validity_sheet(found.choice.curve));
  outcome.summary = {fmt::format("{}: objective {:.6g}, partition coefficient {:.3f}, Xie-Beni {:.3g}.", found.title(),
                                 clustering.objective, validity.partition_coefficient, validity.xie_beni),
                     outlier_sentence(counted_from_one(found.outliers)), kDegreeReminder};
  return outcome;
}

}  // namespace

ClusteredTable::ClusteredTable(const ClusterCommand& command)
    : table(to_samples(read_grid(command.table), command.table)),
      space(table.values, command.fit),
      samples(space(table.values)),
      options(cluster_options(command.fit, samples.rows(), command.fuzzifier)) {
  const bool started = !command.first_centres.empty();
  if ((!command.clusters && !started) || !command.plot.empty()) choice = fuzzy::choose_clusters(samples, options);
  if (started) {
    const Grid grid = read_grid({.file = command.first_centres});
    options.first_centres = space(numeric_columns(grid, table.features, command.table));
  }
  options.clusters =
      command.clusters.value_or(started ? static_cast<int>(options.first_centres.rows()) : choice.clusters);
  if (options.clusters <= samples.rows()) check_membership_count(samples.rows(), options.clusters);

  clustering = fuzzy::cluster(samples, options);
  centres = space.normaliser.restore(clustering.centres);
  normalised = fuzzy::normalised_memberships(clustering, options.method);
  // AFC's memberships tie within its floor under the distance.
  labels = fuzzy::hard_labels(options.method == fuzzy::Method::pcm
                                  ? clustering.memberships
                                  : fuzzy::Matrix(-fuzzy::squared_distances(samples, clustering.centres)));
  belonging = fuzzy::belonging(samples, clustering, options);
  outliers = fuzzy::outliers(belonging);
}

std::string ClusteredTable::title() const {
  return fmt::format("{} samples in {} by {}, m = {}", samples.rows(), wording::counted(options.clusters, "cluster"),
                     name_of(options.method), options.fuzzifier);
}

Answer run(const ClusterCommand& command) {
  check_distinct_files(command.plot, command.table.file);
  const ClusteredTable found = naming_file(command.table.file, [&] { return ClusteredTable(command); });
  if (!command.plot.empty()) write_file(command.plot, cluster_svg(found));
  return cluster_outcome(found).in(command.table.format);
}

}  // namespace kilnsight::table
