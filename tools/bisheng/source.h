#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cairn::bisheng {

struct Token {
  enum class Kind : uint8_t {
    kName,  ///< Keywords too.
    kLiteral,
    kPunctuation,  ///< One character, or `::`, `->` or `...`.
    kEnd,
  };

  std::string_view text;
  Kind kind = Kind::kEnd;
  bool in_system_header = false;
  int32_t file = 0;
  int32_t line = 0;

  bool operator==(std::string_view other) const { return text == other; }
  bool is_name() const { return kind == Kind::kName; }
  bool is_one_of(std::initializer_list<std::string_view> others) const;
};

/// The tokens from `begin` up to `end`.
struct Range {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin == end; }
  bool holds(size_t index) const { return begin <= index && index < end; }
};

/// A mistake at a line of the user's.
struct SourceError {
  std::string message;
};

/// A preprocessed translation unit, and edits to it. No edit adds or removes a line, so the
/// compiler and the debugger still name the user's.
class Source {
 public:
  /// `text` is the output of the preprocessor, with its macro definitions (-dD).
  explicit Source(std::string text);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  size_t size() const { return tokens_.size(); }
  /// Past either end there is an empty token, so neighbours can be read without a test.
  const Token& operator[](size_t index) const;

  bool defines(std::string_view macro) const { return macros_.contains(macro); }
  /// The files that were read, less the system's headers and the toolkit's.
  const std::set<std::string>& user_files() const { return user_files_; }
  /// The index of the token after each `#pragma bisheng auto_sync off`.
  const std::vector<size_t>& auto_sync_pragmas() const { return auto_sync_pragmas_; }

  /// The bracket that matches the `(`, `[`, `{`, `<` or closing one at `index`; size() if none
  /// does.
  size_t partner(size_t index) const;
  /// The parts of `list` between its commas, leaving those inside any brackets.
  std::vector<Range> split(Range list) const;
  /// The first such token in `range`, or its end.
  size_t find(Range range, std::string_view text) const;
  /// On one line, with the edits made so far.
  std::string spelling(Range range) const;

  [[noreturn]] void fail_at(size_t index, std::string_view message) const;

  /// Leaves spaces, so that what follows keeps its column.
  void erase(Range range);
  void replace(size_t index, std::string text);
  void insert_before(size_t index, std::string_view text);
  void insert_after(size_t index, std::string_view text);
  /// The whole text, with the edits.
  std::string edited() const;

 private:
  class Lexer;

  /// A range that ends at a missing partner runs past the last token.
  void check_holds(size_t index) const;
  std::string& edit_of(size_t index);

  std::string text_;
  std::vector<Token> tokens_;
  std::vector<std::string> files_;
  std::set<std::string> user_files_;
  std::set<std::string_view> macros_;
  std::vector<size_t> auto_sync_pragmas_;
  std::map<size_t, std::string> edits_;
};

}  // namespace cairn::bisheng
