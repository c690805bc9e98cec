#pragma once
#include <string>
#include <string_view>

#include "core/base/file.h"
#include "core/base/function_ref.h"

namespace tdscope {

// A full quota or a lost server may show only when a file is flushed or closed. So every file of an output is made by
// one of these, inside writeStaged(). They block, and throw Error if the file exists or any write to it failed.

void writeNewFile(const std::string& path, FunctionRef<void(const File&)> write);
void writeNewFile(const File& folder, const std::string& name, FunctionRef<void(const File&)> write);
void writeNewFile(const std::string& path, std::string_view content);

/// Makes a file, or all files in a folder, survive a power cut. They were made by writeNewFile().
void flushOutput(const std::string& path);

}  // namespace tdscope
