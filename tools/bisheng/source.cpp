#include "source.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace cairn::bisheng {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_name(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) || letter == '_' || letter == '$' || letter == '\\' || byte >= 0x80;
}

/// Removes and returns the first word of `text`.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t("));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

bool Token::is_one_of(std::initializer_list<std::string_view> others) const {
  return std::ranges::find(others, text) != others.end();
}

class Source::Lexer {
 public:
  explicit Lexer(Source& source) : source_(source), text_(source.text_) {}

  void run() {
    while (at_ < text_.size()) {
      const char letter = text_[at_];
      if (letter == '#' && (at_ == 0 || text_[at_ - 1] == '\n')) {
        read_directive();
      } else if (std::isspace(static_cast<unsigned char>(letter))) {
        place_.line += letter == '\n';
        ++at_;
      } else {
        read_token();
      }
    }
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : 0; }

  void read_directive() {
    const size_t start = at_;
    at_ = std::min(text_.find('\n', start), text_.size());
    std::string_view rest = text_.substr(start + 1, at_ - start - 1);
    const std::string_view name = take_word(rest);
    if (name == "define") {
      source_.macros_.insert(take_word(rest));
    } else if (name == "undef") {
      source_.macros_.erase(take_word(rest));
    } else if (name == "pragma") {
      if (take_device_pragma(rest)) std::fill_n(&source_.text_[start], at_ - start, ' ');
    } else if (!name.empty() && is_digit(name[0])) {
      read_line_marker(name, rest);
    }
  }

  bool take_device_pragma(std::string_view words) {
    const std::string_view first = take_word(words);
    if (first == "bisheng" && take_word(words) == "auto_sync" && take_word(words) == "off") {
      source_.auto_sync_pragmas_.push_back(source_.tokens_.size());
    }
    return first == "bisheng" || first == "unroll" || first == "nounroll";
  }

  /// `# 12 "kernel.cpp" 1 3`, where a last 3 marks a system header.
  void read_line_marker(std::string_view number, std::string_view rest) {
    std::from_chars(number.begin(), number.end(), place_.line);
    // Leaves room to count the lines that follow.
    place_.line = std::min(place_.line, INT32_MAX / 2) - 1;
    const size_t close = rest.rfind('"');
    if (close == std::string_view::npos) return;
    std::string file;
    for (size_t i = rest.find('"') + 1; i < close; ++i) file += rest[i += rest[i] == '\\'];
    const auto [entry, is_new] = numbers_.try_emplace(file, source_.files_.size());
    if (is_new) {
      source_.files_.push_back(file);
      is_system_.push_back(false);
    }
    place_.file = entry->second;
    // A system header's macro is marked too where the user's file expands it.
    if (is_new || rest.substr(close).starts_with("\" 1")) {
      is_system_[place_.file] = rest.find('3', close) != std::string_view::npos;
      if (!is_system_[place_.file]) source_.user_files_.insert(file);
    }
    place_.in_system_header = is_system_[place_.file];
  }

  void read_token() {
    const size_t start = at_;
    Token token = place_;
    token.kind = Token::Kind::kLiteral;
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      while (is_in_name(peek()) || peek() == '.' || (peek() == '\'' && is_in_name(peek(1)))) ++at_;
    } else if (peek() == '"' || peek() == '\'') {
      skip_quoted();
    } else if (is_in_name(peek())) {
      while (is_in_name(peek())) ++at_;
      token.text = text_.substr(start, at_ - start);
      if (peek() == '"' && token.is_one_of({"R", "LR", "uR", "UR", "u8R"})) {
        skip_raw_string();
      } else {
        token.kind = Token::Kind::kName;
      }
    } else {
      token.kind = Token::Kind::kPunctuation;
      const std::string_view rest = text_.substr(at_);
      at_ += rest.starts_with("...") ? 3 : rest.starts_with("::") || rest.starts_with("->") ? 2 : 1;
    }
    token.text = text_.substr(start, at_ - start);
    source_.tokens_.push_back(token);
  }

  void skip_quoted() {
    const char quote = text_[at_++];
    while (at_ < text_.size() && peek() != quote && peek() != '\n') at_ += peek() == '\\' ? 2 : 1;
    at_ = std::min(at_ + (peek() == quote), text_.size());
  }

  void skip_raw_string() {
    const size_t open = std::min(text_.find('(', at_), text_.size());
    const std::string close = fmt::format("){}\"", text_.substr(at_ + 1, open - at_ - 1));
    const size_t found = text_.find(close, open);
    const size_t end = found == std::string_view::npos ? text_.size() : found + close.size();
    place_.line += std::ranges::count(text_.substr(at_, end - at_), '\n');
    at_ = end;
  }

  Source& source_;
  std::string_view text_;
  size_t at_ = 0;
  Token place_{.line = 1};
  std::map<std::string, int32_t> numbers_;
  std::vector<bool> is_system_;
};

Source::Source(std::string text) : text_(std::move(text)) { Lexer(*this).run(); }

const Token& Source::operator[](size_t index) const {
  static constexpr Token kNone;
  return index < size() ? tokens_[index] : kNone;
}

size_t Source::partner(size_t index) const {
  constexpr std::string_view kBrackets = "()[]{}<>";
  const size_t which = kBrackets.find((*this)[index].text);
  const std::string_view own = kBrackets.substr(which, 1);
  const std::string_view other = kBrackets.substr(which ^ 1, 1);
  const bool forward = which % 2 == 0;
  const bool angled = own == "<" || own == ">";
  int depth = 0;
  for (size_t i = index; i < size(); forward ? ++i : --i) {
    const Token& token = tokens_[i];
    depth += (token == own) - (token == other);
    if (depth == 0) return i;
    if (!angled) continue;
    // An angle may be a comparison: it counts only outside other brackets, and within a statement.
    if (forward ? token.is_one_of({"(", "[", "{"}) : token.is_one_of({")", "]", "}"})) {
      i = partner(i);
      if (i == size()) break;
    } else if (token.is_one_of({";", "(", ")", "[", "]", "{", "}"})) {
      break;
    }
  }
  return size();
}

std::vector<Range> Source::split(Range list) const {
  std::vector<Range> parts;
  if (list.empty()) return parts;
  check_holds(list.end - 1);
  size_t begin = list.begin;
  for (size_t i = begin; i < list.end; ++i) {
    if (tokens_[i] == ",") {
      parts.push_back({begin, i});
      begin = i + 1;
    } else if (tokens_[i].is_one_of({"(", "[", "{", "<"}) && partner(i) < list.end) {
      i = partner(i);
    }
  }
  parts.push_back({begin, list.end});
  return parts;
}

size_t Source::find(Range range, std::string_view text) const {
  while (range.begin < range.end && (*this)[range.begin] != text) ++range.begin;
  return range.begin;
}

std::string Source::spelling(Range range) const {
  std::string text;
  for (size_t i = range.begin; i < range.end; ++i) {
    check_holds(i);
    const std::string_view own = tokens_[i].text;
    if (i > range.begin && tokens_[i - 1].text.end() != own.begin()) text += ' ';
    const auto edit = edits_.find(i);
    text += edit == edits_.end() ? own : edit->second;
  }
  return text;
}

void Source::fail_at(size_t index, std::string_view message) const {
  const Token& token = (*this)[std::min(index, size() - 1)];
  throw SourceError{fmt::format("{}:{}: error: {}", files_.empty() ? "" : files_[token.file],
                                token.line, message)};
}

void Source::check_holds(size_t index) const {
  if (index >= size()) fail_at(index, "the file ends before a bracket is closed");
}

std::string& Source::edit_of(size_t index) {
  check_holds(index);
  return edits_.try_emplace(index, tokens_[index].text).first->second;
}

void Source::erase(Range range) {
  for (size_t i = range.begin; i < range.end; ++i)
    replace(i, std::string((*this)[i].text.size(), ' '));
}

void Source::replace(size_t index, std::string text) { edit_of(index) = std::move(text); }

void Source::insert_before(size_t index, std::string_view text) { edit_of(index).insert(0, text); }

void Source::insert_after(size_t index, std::string_view text) { edit_of(index) += text; }

std::string Source::edited() const {
  std::string text;
  const char* copied = text_.data();
  for (const auto& [index, replacement] : edits_) {
    const std::string_view own = tokens_[index].text;
    text.append(copied, own.begin()).append(replacement);
    copied = own.end();
  }
  return text.append(copied, text_.data() + text_.size());
}

}  // namespace cairn::bisheng
