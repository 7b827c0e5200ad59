#include <sys/resource.h>

#include <csignal>
#include <iterator>
#include <random>
#include <trellis/models/families/gaussian.hpp>

#include "support/models.hpp"

using namespace trellis;
using namespace trellis::test;
namespace fs = std::filesystem;

namespace {

const std::string plain = two_state_file(R"({"family": "gaussian", "mean": [0, 3], "sd": [1, 2]})");

Hmm edited(const std::string& from, const std::string& to) {
  return parse_model(std::string(plain).replace(plain.find(from), from.size(), to));
}

struct Folder {
  fs::path path = fs::temp_directory_path() / fmt::format("trellis-{}", std::random_device()());

  Folder() { fs::create_directory(path); }
  ~Folder() { fs::remove_all(path); }

  auto files() const { return std::distance(fs::directory_iterator(path), {}); }
};

}  // namespace

TEST_CASE("every family is written as it was read", "[model file]") {
  const std::string text = two_state_file(GENERATE(from_range(sample_emissions)));
  check_json_near(as_json(parse_model(text)), nlohmann::json::parse(text), 0);
}

TEST_CASE("numbers, names and covariates come back exactly", "[model file]") {
  const Hmm model({1.0 / 3, 2.0 / 3}, {{1, 5e-324}, {0.1 + 0.2, 0.7}},
                  Gaussian({1e9 + 1e-6, -1e-300}, {std::sqrt(2), 1e300}), {"\"é\"\n", "\\"},
                  {.centre = {1.5}, .slopes = {{{0}, {0.1}}, {{0}, {-7}}}});
  const Hmm back = parse_model(format_model(model));
  CHECK(back.initial() == model.initial());
  CHECK(back.transition() == model.transition());
  CHECK(back.state_names() == model.state_names());
  CHECK(back.covariates().slopes == model.covariates().slopes);
  CHECK(back.emission().as<Gaussian>()->parameters().mean == std::vector{1e9 + 1e-6, -1e-300});
  CHECK(format_model(back) == format_model(model));
}

TEST_CASE("a byte-order mark is accepted, and a repair is reported", "[model file]") {
  CHECK(format_model(parse_model("\xEF\xBB\xBF" + plain)) == format_model(parse_model(plain)));
  CHECK(edited("[0.5, 0.5]", "[0.5, 0.499]").warnings().size() == 1);
}

TEST_CASE("a faulty model file is refused with its key and cause", "[model file]") {
  CHECK_THROWS_WITH(parse_model(""), says("it is empty"));
  CHECK_THROWS_WITH(parse_model("x,y"), says("not JSON"));
  CHECK_THROWS_WITH(parse_model("[]"), "the model is a list; it must be an object");
  CHECK_THROWS_WITH(parse_model(std::string(100'000, '[')), says("nested more than 32 deep"));
  CHECK_THROWS_WITH(edited("[1, 2]", "[1, 2,]"), says("line 2"));
  CHECK_THROWS_WITH(edited("trellis-hmm", "other"), says("format is \"other\""));
  CHECK_THROWS_WITH(edited("\"version\": 1", "\"version\": 2, \"new\": 0"), says("needs a newer"));
  CHECK_THROWS_WITH(edited("\"sd\"", "\"sigma\""), "emission has no key \"sd\"");
  CHECK_THROWS_WITH(edited("\"sd\"", "\"x\": 1, \"sd\""),
                    says("emission has an unknown key \"x\""));
  CHECK_THROWS_WITH(edited("\"sd\"", "\"mean\""), says("key \"mean\" appears twice"));
  CHECK_THROWS_WITH(edited("\"b\"", "\"a\""), says("state name \"a\" appears twice"));
  CHECK_THROWS_WITH(edited("gaussian", "normal"), says("no family \"normal\"; the families are"));
  CHECK_THROWS_WITH(edited("[0, 3]", "[0, \"3\"]"),
                    "emission.mean[1] is \"3\"; it must be a number");
  CHECK_THROWS_WITH(edited("[0.1, 0.9]", "[1]"), says("transition[1] has 1 entries"));
  CHECK_THROWS_WITH(edited("[0, 3]", "[0, 1e999]"), says("1e999"));
  CHECK_THROWS_WITH(load_model("absent.json"), says("absent.json: No such file"));
}

TEST_CASE("saving follows a link and keeps permissions", "[model file]") {
  const Folder folder;
  const fs::path file = folder.path / "model.json";
  fs::create_symlink("model.json", folder.path / "link");
  save_model(parse_model(plain), folder.path / "link");
  const auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, owner_only);
  save_model(edited("\"b\"", "\"c\""), folder.path / "link");
  CHECK(fs::is_symlink(folder.path / "link"));
  CHECK(fs::status(file).permissions() == owner_only);
  CHECK(load_model(file).state_names()[1] == "c");
  CHECK(folder.files() == 2);
}

TEST_CASE("a write that fails part way leaves the old file whole", "[model file]") {
  const Folder folder;
  const fs::path file = folder.path / "model.json";
  save_model(parse_model(plain), file);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tiny{20, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  std::string message;
  try {
    save_model(edited("\"b\"", "\"c\""), file);
  } catch (const std::system_error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  CHECK_THAT(message, says("cannot write " + file.string()));
  CHECK(load_model(file).state_names()[1] == "b");
  CHECK(folder.files() == 1);
}
