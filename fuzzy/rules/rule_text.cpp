#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>
#include <stdexcept>

#include "kilnsight/fuzzy/rules.hpp"

namespace kilnsight::fuzzy {
namespace {

constexpr std::array<std::string_view, 6> kRuleKeywords = {"IF", "IS", "NOT", "AND", "OR", "THEN"};

/// The keyword that a word spells in any case, or nothing.
std::string_view keyword_of(std::string word) {
  for (char& letter : word) letter = std::toupper(letter, std::locale::classic());
  const auto* found = std::ranges::find(kRuleKeywords, word);
  return found == kRuleKeywords.end() ? std::string_view() : *found;
}

/// The words of a rule, read one ahead.
class RuleWords {
 public:
  explicit RuleWords(const std::string& text) : rest_(text) { advance(); }

  bool take(std::string_view keyword) {
    if (keyword_ != keyword) return false;
    advance();
    return true;
  }

  void expect(std::string_view keyword, std::string_view wanted) {
    if (!take(keyword)) refuse(wanted);
  }

  std::string name(std::string_view wanted) {
    if (!has_name()) refuse(wanted);
    std::string taken = word_;
    advance();
    return taken;
  }

  bool has_name() const { return !ended_ && keyword_.empty(); }

  void expect_end() const {
    if (!ended_) refuse("the end after one conclusion");
  }

 private:
  void advance() {
    rest_ >> std::ws;
    ended_ = rest_.eof();
    keyword_ = {};
    if (ended_) return;
    const bool quoted = rest_.peek() == '"';
    if (!(rest_ >> std::quoted(word_))) throw std::invalid_argument("a quote is not closed");
    if (!quoted) keyword_ = keyword_of(word_);
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw std::invalid_argument(fmt::format(
        "expected {}, but found {}; a rule reads IF a is A AND b is B THEN c, with any name that has spaces "
        "in double quotes",
        wanted, ended_ ? "the end" : "'" + word_ + "'"));
  }

  std::istringstream rest_;
  std::string word_;
  std::string_view keyword_;
  bool ended_ = false;
};

Condition read_condition(RuleWords& words, Grammar grammar) {
  Condition condition{.variable = words.name("a variable")};
  for (int more = 0; grammar == Grammar::phrases && more < 2 && words.has_name() && condition.subject.empty(); ++more) {
    const std::string word = words.name("'is'");
    if (word == "of" || word == "OF" || word == "Of") {
      condition.subject = words.name("a name after 'of'");
    } else {
      condition.variable += ' ' + word;
    }
  }
  words.expect("IS", "'is'");
  condition.negated = words.take("NOT");
  condition.term = words.name("a term");
  return condition;
}

std::string as_rule_word(const std::string& name) {
  const bool plain = !name.empty() && name.find_first_of(" \t\n\r\v\f\"") == std::string::npos;
  if (plain && keyword_of(name).empty()) return name;
  std::ostringstream quoted;
  quoted << std::quoted(name);
  return quoted.str();
}

}  // namespace

Rule parse_rule(const std::string& text, Grammar grammar) {
  RuleWords words(text);
  words.expect("IF", "IF");
  Rule rule;
  do {
    std::vector<Condition>& conditions = rule.alternatives.emplace_back();
    do {
      conditions.push_back(read_condition(words, grammar));
    } while (words.take("AND"));
  } while (words.take("OR"));
  words.expect("THEN", "AND, OR or THEN");
  rule.conclusion = words.name("a conclusion");
  if (grammar == Grammar::phrases && (words.take("IS") || words.has_name()))
    rule.conclusion_value = words.name("a value");
  words.expect_end();
  return rule;
}

std::string to_text(const Rule& rule) {
  std::string text;
  std::string_view link = "IF";
  for (const std::vector<Condition>& conditions : rule.alternatives) {
    for (const Condition& condition : conditions) {
      const std::string subject = condition.subject.empty() ? "" : " of " + as_rule_word(condition.subject);
      text += fmt::format("{} {}{} is {}{} ", link, as_rule_word(condition.variable), subject,
                          condition.negated ? "not " : "", as_rule_word(condition.term));
      link = "AND";
    }
    link = "OR";
  }
  text += "THEN " + as_rule_word(rule.conclusion);
  return rule.conclusion_value.empty() ? text : text + ' ' + as_rule_word(rule.conclusion_value);
}

}  // namespace kilnsight::fuzzy
