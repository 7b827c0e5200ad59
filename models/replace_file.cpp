#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <trellis/models/replace_file.hpp>

namespace trellis {
namespace {

namespace fs = std::filesystem;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_(::open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666)) {
    require(descriptor_ >= 0);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void write(std::string_view contents) const {
    while (!contents.empty()) {
      const ssize_t written = ::write(descriptor_, contents.data(), contents.size());
      require(written >= 0 || errno == EINTR);
      if (written > 0) contents.remove_prefix(written);
    }
  }

 private:
  int descriptor_;
};

/// Unlike `canonical`, it follows a link to a file that does not exist yet.
fs::path behind_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

void write_atomically(const fs::path& path, std::string_view contents) {
  struct stat old{};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  require(exists || errno == ENOENT);  // This also rules out a loop of links.
  if (exists && !S_ISREG(old.st_mode)) {
    OpenFile(path, 0).write(contents);
    return;
  }
  require(!exists || ::access(path.c_str(), W_OK) == 0);

  const fs::path target = behind_links(path);
  const fs::path draft =
      target.parent_path() / fmt::format(".trellis-{:08x}", std::random_device()());
  const OpenFile file(draft, O_CREAT | O_EXCL);
  try {
    require(!exists || ::fchmod(file.descriptor(), old.st_mode & 07777) == 0);
    file.write(contents);
    require(::fsync(file.descriptor()) == 0);
    fs::rename(draft, target);
  } catch (const std::system_error&) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void replace_file(const fs::path& path, std::string_view contents) {
  try {
    write_atomically(path, contents);
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), fmt::format("cannot write {}", path.string()));
  }
}

}  // namespace trellis
