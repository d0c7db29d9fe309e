#include "passes/Schedules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <set>

namespace tosafuzz {
namespace {

constexpr llvm::StringLiteral kPrefix = "schedule-";
constexpr llvm::StringLiteral kLinalg = "interface{LinalgOp}";
/// Padding with zeros changes the result of most other operations.
constexpr llvm::StringLiteral kMatMul = R"(ops{["linalg.batch_matmul"]})";

/// Writes one schedule. In its lines `!op` stands for `!transform.any_op`.
class Script {
public:
  explicit Script(const Pass &schedule) : options(schedule.options()) {}

  /// Only what a name or a list of numbers needs, since a stored case may hold
  /// any text.
  std::string value(llvm::StringRef key) const {
    for (llvm::StringRef option : options)
      if (option.consume_front(key) && option.consume_front("="))
        return option
            .take_while([](char c) {
              return llvm::isAlnum(c) || c == ',' || c == '.' || c == '_';
            })
            .str();
    return "";
  }
  std::string list(llvm::StringRef key) const { return "[" + value(key) + "]"; }
  std::string ifSet(llvm::StringRef key, const std::string &text) const {
    return value(key).empty() ? "" : text;
  }

  /// The positions of the sizes that are not 0: each makes a loop.
  std::vector<std::string> tiledLoops() const {
    std::string sizes = value("sizes");
    std::vector<std::string> loops;
    for (auto [loop, size] :
         llvm::enumerate(llvm::to_vector(llvm::split(sizes, ','))))
      if (size != "0")
        loops.push_back(std::to_string(loop));
    return loops;
  }

  /// Adds a transform of the handle `on` with that many results, and names the
  /// first of them.
  std::string apply(const std::string &name, const std::string &arguments,
                    size_t results, const std::string &on = "%op") {
    std::string handle = "%r" + std::to_string(handles++);
    std::vector<llvm::StringRef> types(results, "!op");
    add(llvm::formatv("{0}:{1} = transform.{2} {3} {4} : (!op) -> ({5})",
                      handle, results, name, on, arguments,
                      llvm::join(types, ", ")));
    return handle + "#0";
  }

  void add(const std::string &line) {
    text += std::string(2 * depth, ' ') + line + "\n";
  }

  /// Runs `body` on each match as `%op`, and goes on where it does not fit.
  void forEach(llvm::StringRef what, llvm::function_ref<void()> body) {
    std::string all = "%all" + std::to_string(handles++);
    add(all + " = transform.structured.match " + what.str() +
        " in %module : (!op) -> !op");
    add("transform.foreach " + all + " : !op {");
    add("^bb0(%each: !op):");
    add("  transform.sequence %each : !op failures(suppress) {");
    add("  ^bb1(%op: !op):");
    depth += 2;
    body();
    depth -= 2;
    add("  }");
    add("}");
  }

  void forEachFunction(llvm::function_ref<void()> body) {
    forEach(R"(ops{["func.func"]})", body);
  }

  /// Gives `%op` if the predicate on `%s` holds, and else an empty handle.
  std::string where(const std::string &predicate) {
    add("%fits = transform.match.structured failures(propagate) %op : (!op) -> "
        "!op {");
    add("^bb2(%s: !op):");
    add("  transform.match.structured." + predicate + " : !op");
    add("  transform.match.structured.yield %s : !op");
    add("}");
    return "%fits";
  }

  std::string tile(const std::string &more = "") {
    return apply("structured.tile_using_for",
                 "tile_sizes " + list("sizes") + more, 1 + tiledLoops().size());
  }

  std::string text;

private:
  std::vector<std::string> options;
  unsigned depth = 2;
  unsigned handles = 0;
};

void tile(Script &s) {
  s.forEach(kLinalg, [&] {
    s.tile(s.ifSet("interchange", " interchange = " + s.list("interchange")));
  });
}

/// Only loops that are parallel may be spread over threads.
void tileForall(Script &s) {
  if (s.tiledLoops().empty())
    return;
  s.forEach(kLinalg, [&] {
    std::string parallel =
        s.where("dim %s[" + llvm::join(s.tiledLoops(), ", ") + "] {parallel}");
    s.apply("structured.tile_using_forall",
            (s.value("threads").empty() ? "tile_sizes " : "num_threads ") +
                s.list("sizes"),
            2, parallel);
  });
}

/// Tiles each operation's parallel loops, and draws its producers into them.
void fuse(Script &s) {
  if (s.tiledLoops().empty())
    return;
  s.forEach(kLinalg, [&] {
    std::string parallel =
        s.where("dim %s[" + llvm::join(s.tiledLoops(), ", ") + "] {parallel}");
    s.apply("structured.fuse",
            "tile_sizes " + s.list("sizes") +
                s.ifSet("cleanup", " {apply_cleanup}"),
            1 + s.tiledLoops().size(), parallel);
  });
}

/// The last loop, where that is a reduction, for each usual number of loops.
void tileReduction(Script &s) {
  for (std::string zeros; zeros.size() <= 9; zeros += "0, ")
    s.forEach(kLinalg, [&] {
      std::string last = std::to_string(zeros.size() / 3);
      std::string reducing = s.where("dim %s[" + last + "] {reduction}");
      s.apply("structured.tile_reduction_using_for",
              "reduction_dims = [" + last + "] by tile_sizes = [" + zeros +
                  s.value("size") + "]",
              4, reducing);
    });
}

void splitReduction(Script &s) {
  // On an operation without a reduction it ends the whole script.
  s.forEach(R"(ops{["linalg.reduce", "linalg.batch_matmul"]})", [&] {
    s.apply("structured.split_reduction",
            "{split_factor = " + s.value("factor") +
                ", insert_split_dimension = 0" +
                s.ifSet("inner", ", inner_parallel") + "}",
            4);
  });
}

void split(Script &s) {
  s.forEach(kLinalg, [&] {
    s.add("%parts = transform.structured.split %op after " + s.value("after") +
          " {dimension = " + s.value("loop") + "} : !op");
  });
}

void interchange(Script &s) {
  s.forEach(R"(ops{["linalg.generic"]})", [&] {
    s.add("%turned = transform.structured.interchange %op iterator_interchange "
          "= " +
          s.list("order") + " : (!op) -> !op");
  });
}

void pad(Script &s) {
  s.forEach(kMatMul, [&] {
    s.apply("structured.pad",
            "pad_to_multiple_of " + s.list("multiples") +
                " {padding_dimensions = [0, 1, 2, 3]}",
            3);
  });
}

void pack(Script &s) {
  s.forEach(kMatMul, [&] {
    s.apply("structured.pack", "packed_sizes = " + s.list("sizes"), 1);
  });
}

void lowerPacks(Script &s) {
  s.forEach(R"(ops{["linalg.pack"]})", [&] {
    s.add(
        R"(%pack = transform.cast %op : !op to !transform.op<"linalg.pack">)");
    s.add(
        R"(%parts:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">))");
  });
  s.forEach(R"(ops{["linalg.unpack"]})", [&] {
    s.add(
        R"(%unpack = transform.cast %op : !op to !transform.op<"linalg.unpack">)");
    s.add(
        R"(%parts:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">))");
  });
}

void img2col(Script &s) {
  s.forEach(kLinalg,
            [&] { s.apply("structured.convert_conv2d_to_img2col", "", 2); });
}

void decompose(Script &s) {
  s.forEach(kLinalg, [&] { s.apply("structured.decompose", "", 1); });
}

void flatten(Script &s) {
  s.forEach(kLinalg, [&] { s.apply("structured.flatten_elementwise", "", 1); });
}

void vectorize(Script &s) {
  llvm::SmallVector<std::string> flags{
      s.ifSet("extracts", "vectorize_nd_extract"),
      s.ifSet("padding", "vectorize_padding")};
  llvm::erase(flags, "");
  s.forEachFunction([&] {
    s.apply("structured.vectorize_children_and_apply_patterns",
            "{" + llvm::join(flags, ", ") + "}", 1);
  });
}

/// Vectors must be at least as large as the loops, so they are a tile's size.
void tileAndVectorize(Script &s) {
  s.forEach(kLinalg, [&] {
    std::string tiled = s.tile();
    s.add("transform.structured.vectorize " + tiled + " vector_sizes " +
          s.list("sizes") + s.ifSet("extracts", " {vectorize_nd_extract}") +
          " : !op");
  });
}

void patterns(Script &s) {
  s.forEachFunction([&] {
    s.add("transform.apply_patterns to %op { transform.apply_patterns." +
          s.value("set") + " } : !op");
  });
}

void hoistTransfers(Script &s) {
  s.forEachFunction([&] {
    s.apply("structured.hoist_redundant_vector_transfers",
            "{verify_non_zero_trip}", 1);
  });
}

/// A transform of a loop outdates the handles of the loops inside it, so these
/// three take just one: the first that has no other inside.
void matchInnermostLoop(Script &s) {
  s.add(
      R"(%loops = transform.structured.match ops{["scf.for"]} in %module : (!op) -> !op)");
  // split_handle takes no fewer operations than it has results.
  s.add("%count = transform.num_associations %loops : (!op) -> "
        "!transform.param<i64>");
  s.add("%none = transform.param.constant 0 : i64 -> !transform.param<i64>");
  s.add("transform.match.param.cmpi gt %count, %none : !transform.param<i64>");
  s.add("%padded = transform.merge_handles %loops, %module : !op");
  s.add("%loop, %others = transform.split_handle %padded {overflow_result = 1} "
        ": (!op) -> (!op, !op)");
}

void unroll(Script &s) {
  matchInnermostLoop(s);
  s.add("transform.loop.unroll %loop {factor = " + s.value("factor") +
        "} : !op");
}

void peel(Script &s) {
  matchInnermostLoop(s);
  s.add(R"(%for = transform.cast %loop : !op to !transform.op<"scf.for">)");
  s.add("%parts:2 = transform.loop.peel %for " +
        s.ifSet("front", "{peel_front = true}") +
        R"( : (!transform.op<"scf.for">) -> (!op, !op))");
}

void coalesce(Script &s) {
  matchInnermostLoop(s);
  s.apply("loop.coalesce", "", 1,
          s.apply("get_parent_op", R"({op_name = "scf.for"})", 1, "%loop"));
}

struct Schedule {
  llvm::StringLiteral name;
  void (*write)(Script &);
};

constexpr Schedule kSchedules[] = {
    {"coalesce", coalesce},
    {"decompose", decompose},
    {"flatten", flatten},
    {"fuse", fuse},
    {"hoist-transfers", hoistTransfers},
    {"img2col", img2col},
    {"interchange", interchange},
    {"lower-packs", lowerPacks},
    {"pack", pack},
    {"pad", pad},
    {"patterns", patterns},
    {"peel", peel},
    {"split", split},
    {"split-reduction", splitReduction},
    {"tensor-patterns", patterns},
    {"tile", tile},
    {"tile-and-vectorize", tileAndVectorize},
    {"tile-forall", tileForall},
    {"tile-reduction", tileReduction},
    {"unroll", unroll},
    {"vectorize", vectorize},
};

const Schedule *findSchedule(const Pass &pass) {
  llvm::StringRef name = pass.name();
  if (!name.consume_front(kPrefix))
    return nullptr;
  const Schedule *found = std::ranges::find(kSchedules, name, &Schedule::name);
  return found == std::end(kSchedules) ? nullptr : found;
}

} // namespace

bool isSchedule(const Pass &pass) { return findSchedule(pass) != nullptr; }

std::string entryPointOf(const Pass &schedule) {
  std::string name = schedule.name().drop_front(kPrefix.size()).str();
  llvm::replace(name, '-', '_');
  return name + "_" +
         llvm::utohexstr(llvm::xxh3_64bits(schedule.text()) >> 40,
                         /*LowerCase=*/true);
}

std::string libraryOf(llvm::ArrayRef<Pass> passes) {
  std::set<std::string> sequences;
  for (const Pass &pass : passes)
    if (const Schedule *schedule = findSchedule(pass)) {
      Script script(pass);
      schedule->write(script);
      sequences.insert("  transform.named_sequence @" + entryPointOf(pass) +
                       "(%module: !op {transform.readonly}) {\n" + script.text +
                       "    transform.yield\n  }\n");
    }
  if (sequences.empty())
    return "";
  return "!op = !transform.any_op\nmodule attributes "
         "{transform.with_named_sequence} {\n" +
         llvm::join(sequences, "") + "}\n";
}

Passes withLibrary(llvm::ArrayRef<Pass> passes, llvm::StringRef path) {
  Passes stock;
  std::string preload =
      "transform-preload-library{transform-library-paths=" + path.str() + "},";
  for (const Pass &pass : passes)
    stock.push_back(isSchedule(pass)
                        ? Pass(std::exchange(preload, "") +
                               "transform-interpreter{entry-point=" +
                               entryPointOf(pass) + "}")
                        : pass);
  return stock;
}

} // namespace tosafuzz
