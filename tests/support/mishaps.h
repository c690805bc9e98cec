#pragma once

#include <QTest>

#include <filesystem>
#include <string>

#include "tests/support/fixtures.h"

namespace tdscope::test {

/// What can happen to a file that is being read, in the word that an error has for it.
inline const std::vector<std::string> kMishaps{"truncated", "deleted", "replaced"};

inline void befall(const std::string& file, const std::string& mishap) {
  if (mishap == "truncated") return std::filesystem::resize_file(file, 0);
  if (mishap == "deleted") return void(std::filesystem::remove(file));
  std::filesystem::copy_file(file, file + ".new");
  std::filesystem::rename(file + ".new", file);
}

/// Gives a test a row for each, in the column `mishap`.
inline void addMishapRows() {
  QTest::addColumn<QString>("mishap");
  for (const std::string& mishap : kMishaps) QTest::newRow(mishap.c_str()) << asText(mishap);
}

/// Strings that something might take for markup, a command or a formula. Each holds the word "odd".
inline const std::vector<std::string> kOddStrings{"<b>odd</b><img src=x onerror=alert(1)>",
                                                  "\x1b]0;odd\x07\x1b[2J",
                                                  "odd\nline\r",
                                                  "odd'\"`$(exit)",
                                                  "=odd(1)",
                                                  "odd &amp; %1 {}"};

/// Each odd string as a leaf's name, a dict's name, a value, and a row's text.
inline TensorDict oddDict() {
  const auto rows = std::ssize(kOddStrings);
  TensorDict dict(DictTraits{{rows}});
  for (const std::string& odd : kOddStrings) {
    dict.set({odd}, counting({rows, 2}, DType::Float32));
    dict.set({odd + " dict", odd}, Value(odd));
  }
  dict.set({"texts"}, Value(Json(kOddStrings), DataRole::PerRow));
  return dict;
}

}  // namespace tdscope::test
