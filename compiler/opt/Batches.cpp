#include "compiler/opt/Batches.h"

#include "compiler/diagnostics/Messages.h"

#include <numeric>

namespace tosafuzz {
namespace {

/// After so many, the rest is left to be asked one by one, so that the first
/// hang is reported before all the others have been waited for.
constexpr unsigned kMaxHangs = 3;

class Batcher {
public:
  Batcher(const OptProgram &program, llvm::ArrayRef<Question> questions,
          Dumps dumps)
      : replies(questions.size()), program(program), questions(questions),
        dumps(dumps) {}

  /// `members` are indices of questions that may share a process.
  void run(llvm::ArrayRef<size_t> members, bool gaveNothing = false) {
    if (members.size() < 2 || hangs >= kMaxHangs)
      return;
    std::optional<size_t> finished = tryAll(members);
    if (!finished || finished == members.size())
      return;
    // The first unfinished question probably ended it. If none was finished
    // twice running, a wrapper may be holding the output back, so the rest is
    // halved.
    llvm::ArrayRef<size_t> rest = members.drop_front(*finished + 1);
    size_t half = gaveNothing && finished == 0U ? rest.size() / 2 : 0;
    run(rest.take_front(half), finished == 0U);
    run(rest.drop_front(half), finished == 0U);
  }

  std::vector<std::optional<Reply>> replies;

private:
  /// How many the program got through, if it started.
  std::optional<size_t> tryAll(llvm::ArrayRef<size_t> members) {
    PassSettings shared = questions[members.front()].settings;
    bool isMixed = llvm::any_of(members, [&](size_t member) {
      return questions[member].settings != shared;
    });
    std::vector<std::string> texts;
    for (size_t member : members) {
      const auto &[text, settings] = questions[member];
      texts.push_back(
          isMixed ? asReproducer(text, settings.passes, settings.verifyEach)
                  : text);
    }
    shared.verifyEach |= isMixed;
    std::vector<std::string> flags = flagsFor(shared, dumps);
    if (isMixed)
      flags.push_back(kRunReproducer.str());
    OptProgram::Batch batch = program.callOnBatch(
        std::vector<llvm::StringRef>(texts.begin(), texts.end()), shared.passes,
        std::move(flags));
    if (batch.process.end == ProcessResult::End::Failed)
      return std::nullopt;

    hangs += batch.process.end == ProcessResult::End::Hung;
    llvm::StringRef all = batch.process.err;
    std::vector<llvm::StringRef> errors = errorsByPart(all, batch.firstLines);
    if (!isMixed && isAboutPipeline(all))
      llvm::fill(errors, all);
    double share =
        batch.process.cpuSeconds / std::max<size_t>(batch.outputs.size(), 1);
    for (auto [output, said, member] :
         llvm::zip(batch.outputs, errors, members))
      replies[member] = {std::move(output), said.str(), share};
    if (batch.outputs.size() < members.size())
      replies[members[batch.outputs.size()]] = {.trouble =
                                                    troubleWith(batch.process)};
    return batch.outputs.size();
  }

  const OptProgram &program;
  llvm::ArrayRef<Question> questions;
  Dumps dumps;
  unsigned hangs = 0;
};

} // namespace

std::vector<std::string> flagsFor(const PassSettings &settings, Dumps dumps) {
  std::vector<std::string> flags;
  if (dumps == Dumps::Yes)
    flags.emplace_back("--mlir-print-ir-after-failure");
  if (settings.roundTrip)
    flags.emplace_back("--verify-roundtrip");
  if (!settings.verifyEach)
    flags.emplace_back("--verify-each=false");
  return flags;
}

std::vector<std::optional<Reply>> runBatches(const OptProgram &program,
                                             llvm::ArrayRef<Question> questions,
                                             Dumps dumps) {
  Batcher batcher(program, questions, dumps);
  std::vector<size_t> left(program.takesBatches ? questions.size() : 0);
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const PassSettings &first = questions[left.front()].settings;
    std::vector<size_t> members;
    llvm::erase_if(left, [&](size_t index) {
      const PassSettings &settings = questions[index].settings;
      bool fits = program.takesMixedBatches
                      ? settings.roundTrip == first.roundTrip
                      : settings == first;
      if (fits)
        members.push_back(index);
      return fits;
    });
    batcher.run(members);
  }
  return std::move(batcher.replies);
}

} // namespace tosafuzz
