#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <set>
#include <sstream>

#include "base/text.hpp"

namespace kilnsight {
namespace {

using YamlKind = YamlValue::Kind;

/// Builds values from the parser's events, so that a limit stops the parser as soon as it is passed.
class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(std::string source) : source_(std::move(source)) {}

  YamlValue take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add_leaf({}, mark, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    // "?" and "!" stand for plain and quoted text. A user's "!word" would vanish from the value in silence.
    if (tag.size() > 1 && tag.starts_with('!')) refuse(mark, "put text that starts with ! in 'single quotes'");
    add_leaf(YamlValue::scalar(text), mark, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark, "an alias refers to the value that holds it");
    replay(found->second, mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open({.kind = YamlKind::list}, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open({.kind = YamlKind::map}, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Unfinished {
    YamlValue value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::set<std::string> keys;
    /// Of a map: the key that waits for its value.
    std::optional<YamlValue> key;
  };

  std::string place(const YAML::Mark& mark) const { return fmt::format("{}:{}", source_, mark.line + 1); }

  [[noreturn]] void refuse(const YAML::Mark& mark, const std::string& why) const {
    YamlValue{.place = place(mark)}.refuse(why);
  }

  void add_leaf(YamlValue value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open(std::move(value), mark, anchor);
    close();
  }

  void replay(const YamlValue& value, const YAML::Mark& mark) {
    open({.kind = value.kind, .text = value.text}, mark, YAML::NullAnchor);
    for (const YamlValue& item : value.items) {
      if (value.kind == YamlKind::map) add_leaf(YamlValue::scalar(item.name), mark, YAML::NullAnchor);
      replay(item, mark);
    }
    close();
  }

  void open(YamlValue value, const YAML::Mark& mark, YAML::anchor_t anchor) {
    value.place = place(mark);
    if (!stack_.empty()) {
      const Unfinished& parent = stack_.back();
      value.path = parent.value.path;
      if (parent.key) {
        value.name = parent.key->text;
        value.place = parent.key->place;
        value.path += (value.path.empty() ? "" : ".") + value.name;
      }
    }
    if (stack_.size() > kMaxYamlDepth) refuse(mark, fmt::format("nested deeper than the limit of {}", kMaxYamlDepth));
    bytes_ += value.text.size() + value.path.size();
    if (++count_ > kMaxYamlValues || bytes_ > 8 * kMaxYamlBytes) {
      refuse(mark, fmt::format("past the limit of {} values or 2 MiB, with aliases written out", kMaxYamlValues));
    }
    stack_.push_back({.value = std::move(value), .anchor = anchor});
  }

  void close() {
    YamlValue value = std::move(stack_.back().value);
    if (stack_.back().anchor != YAML::NullAnchor) anchors_[stack_.back().anchor] = value;
    stack_.pop_back();
    if (stack_.empty()) {
      if (value.kind == YamlKind::nothing) return;
      if (root_.kind != YamlKind::nothing) value.refuse("a second YAML document starts here; remove the '---' line");
      root_ = std::move(value);
      return;
    }
    Unfinished& parent = stack_.back();
    if (parent.value.kind == YamlKind::map && !parent.key) {
      if (!parent.keys.insert(value.as_text()).second) value.refuse(in_quotes(value.text) + " is given twice");
      parent.key = std::move(value);
      return;
    }
    parent.key.reset();
    parent.value.items.push_back(std::move(value));
  }

  std::string source_;
  YamlValue root_;
  std::vector<Unfinished> stack_;
  std::map<YAML::anchor_t, YamlValue> anchors_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

/// yaml-cpp takes a line that starts with a tab as more of the line above, or as a key of the top level.
void refuse_tab_indents(const std::string& text, const std::string& source) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const std::size_t start = line.find_first_not_of(" \t");
    if (start != std::string::npos && line[start] != '#' && line.find('\t') < start) {
      YamlValue{.place = fmt::format("{}:{}", source, number)}.refuse("indent with spaces, not tabs");
    }
  }
}

}  // namespace

YamlValue parse_yaml(const std::string& text, const std::string& source) {
  if (text.size() > kMaxYamlBytes) {
    YamlValue{.place = source}.refuse(fmt::format("larger than the limit of {} KiB", kMaxYamlBytes / kKibibyte));
  }
  const std::string clean = decode_text(text, source);
  refuse_tab_indents(clean, source);
  std::istringstream stream(clean);
  YamlBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    // At a stray comma the parser yields empty documents for ever.
    constexpr int kMostDocuments = 8;
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == kMostDocuments) YamlValue{.place = source}.refuse("not valid YAML; look for a stray comma");
    }
  } catch (const YAML::Exception& error) {
    const char* advice =
        clean.find("\u00a0") != std::string::npos
            ? "replace the no-break spaces, as web pages and word processors leave them, with plain ones"
            : "check the indentation, and put text that holds \\, [, {, * or : in 'single quotes'";
    YamlValue{.place = fmt::format("{}:{}", source, error.mark.line + 1)}.refuse(
        fmt::format("not valid YAML ({}); {}", error.msg, advice));
  }
  return builder.take();
}

}  // namespace kilnsight
