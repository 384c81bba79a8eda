#pragma once

#include <filesystem>
#include <memory>

#include "kilnsight/pipeline/inspector.hpp"

// A report is one file, FOLDER/index.html, that needs no network and runs no script. It replaces an earlier report,
// but never another page of that name.
namespace kilnsight {

struct ReportOptions {
  std::filesystem::path folder;
  /// Only this many parts, the worst, are kept and pictured.
  std::size_t most_parts = 100;
};

inline std::filesystem::path report_file(const std::filesystem::path& folder) { return folder / "index.html"; }

/// Creates the folder and returns `report_file(folder)`. Throws if that cannot be written.
std::filesystem::path prepare_report(const std::filesystem::path& folder);

class DefectTally;
class Gallery;
class RouteCounts;

/// The counts of a batch, and its worst parts with their explanations.
class BatchReport {
 public:
  /// Throws if the report cannot be written.
  BatchReport(Inspector inspector, const ReportOptions& options);
  ~BatchReport();

  void add(const InspectedPart& inspected);
  /// Reads the images of the worst parts again, writes the page and returns its path.
  std::filesystem::path write() const;

 private:
  Inspector inspector_;
  std::filesystem::path file_;
  std::unique_ptr<RouteCounts> counts_;
  std::unique_ptr<DefectTally> defects_;
  bool provisional_ = false;
  std::unique_ptr<Gallery> gallery_;
};

/// The model's prototypes, rules and ranked features. Returns the page's path.
std::filesystem::path write_model_report(const Model& model, const std::filesystem::path& folder);

}  // namespace kilnsight
