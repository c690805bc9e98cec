#pragma once
#include <cstdint>
#include <memory>
#include <string>

namespace tdscope::bench {

// The least that a job could cost, written with plain system calls and none of the core's readers.

/// Maps the file and touches every cache line, on all cores.
void touchEveryCacheLine(const std::string& file);

/// Reads the file from start to end with read().
void readInOrder(const std::string& file);

/// Maps the file and copies it into fresh memory with memcpy, on all cores. The memory goes with the result.
[[nodiscard]] std::shared_ptr<void> copyIntoFreshMemory(const std::string& file, bool hugePages);

/// Makes a folder of sparse files, and flushes once.
void createAndFlushFiles(const std::string& folder, int count, std::int64_t byteSize);
/// Runs `cp -r`, which is told not to share the blocks instead, and flushes once.
void copyWithCpAndFlush(const std::string& from, const std::string& to);
/// Opens, maps and unmaps each of those files, on all cores.
void mapEachFile(const std::string& folder, int count, std::int64_t byteSize);

/// Reads meta.json and asks for the size of each file beside it.
void readMetadataAndStatFiles(const std::string& folder);

}  // namespace tdscope::bench
