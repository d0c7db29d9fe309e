#include "compiler/run/Bundles.h"

#include "compiler/ForwardingCompiler.h"
#include "tosa/eval/Work.h"
#include "tosa/ir/SideBySide.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"

#include <list>
#include <map>

namespace tosafuzz {
namespace {

using Bundle = llvm::ArrayRef<const Job *>;

/// A bundle that takes longer than this for each of its programs is split.
constexpr double kSecondsPerProgram = 1;

/// A large program gains little, and one beyond the specification fails often.
bool isWorthBundling(const Job &job) {
  return job.finish == Finish::Execute && job.text.empty() && !job.trace &&
         job.program.variables.empty() && workOf(job.program) < kMuchWork &&
         checkProgram(job.program).conformance == Conformance::Conforming;
}

Job joined(Bundle bundle) {
  Job whole{.finish = Finish::Execute,
            .timeoutSeconds = kSecondsPerProgram * double(bundle.size()),
            .options = bundle.front()->options};
  for (const Job *job : bundle)
    whole.moreInputs.resize(
        std::max(whole.moreInputs.size(), job->moreInputs.size()));
  for (const Job *job : bundle) {
    addBeside(whole.program, job->program);
    llvm::append_range(whole.inputs, job->inputs);
    // A job with fewer sets of inputs runs its first again.
    for (auto [index, inputs] : llvm::enumerate(whole.moreInputs))
      llvm::append_range(inputs, index < job->moreInputs.size()
                                     ? job->moreInputs[index]
                                     : job->inputs);
  }
  return whole;
}

/// What the job would have got alone. Its results start at `first`.
Compilation shareOf(const Compilation &whole, const Job &job, size_t first) {
  auto own = [&](llvm::ArrayRef<Tensor> results) {
    return results.slice(first, job.program.body.results.size()).vec();
  };
  Compilation share{.pass = static_cast<int>(job.passes.size()),
                    .step = whole.step};
  if (whole.results)
    share.results = own(*whole.results);
  for (const std::vector<Tensor> &results :
       llvm::ArrayRef(whole.moreResults).take_front(job.moreInputs.size()))
    share.moreResults.push_back(own(results));
  return share;
}

class BundlingCompiler final : public ForwardingCompiler {
public:
  using ForwardingCompiler::ForwardingCompiler;

  void prefetch(llvm::ArrayRef<Job> jobs) override {
    done.clear();
    std::map<std::vector<std::string>, std::vector<const Job *>> byOptions;
    for (const Job &job : jobs)
      if (isWorthBundling(job))
        byOptions[job.options].push_back(&job);
    for (Bundle left : llvm::make_second_range(byOptions))
      while (!left.empty()) {
        Bundle bundle = left.take_front(size);
        left = left.drop_front(bundle.size());
        // Where many programs fail, most of a large bundle's work is lost.
        size = std::clamp<size_t>(runOrSplit(bundle) ? size + 1 : size * 2 / 3,
                                  2, inner.capabilities().batchSize);
      }
  }

  Compilation run(const Job &job) override {
    auto ready = llvm::find_if(done, [&](const auto &each) {
      const Job &other = each.first;
      return job.program == other.program && job.inputs == other.inputs &&
             job.moreInputs == other.moreInputs &&
             job.options == other.options && isWorthBundling(job);
    });
    if (ready == done.end())
      return inner.run(job);
    Compilation share = std::move(ready->second);
    done.erase(ready);
    return share;
  }

private:
  /// Whether no splitting was needed.
  bool runOrSplit(Bundle bundle) {
    if (bundle.size() < 2)
      return true;
    Compilation whole = inner.run(joined(bundle));
    if (whole.status != Status::Done) {
      runOrSplit(bundle.take_front(bundle.size() / 2));
      runOrSplit(bundle.drop_front(bundle.size() / 2));
      return false;
    }
    size_t first = 0;
    for (const Job *job : bundle) {
      done.emplace_back(*job, shareOf(whole, *job, first));
      done.back().second.cpuSeconds = whole.cpuSeconds / double(bundle.size());
      first += job->program.body.results.size();
    }
    return true;
  }

  std::list<std::pair<Job, Compilation>> done;
  size_t size = 4;
};

} // namespace

std::unique_ptr<Compiler> bundling(std::unique_ptr<Compiler> backEnd) {
  return std::make_unique<BundlingCompiler>(std::move(backEnd));
}

} // namespace tosafuzz
