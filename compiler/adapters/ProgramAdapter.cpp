#include "compiler/adapters/ProgramAdapter.h"

#include "compiler/run/BackEnd.h"
#include "tosa/io/TargetFile.h"

namespace tosafuzz {

namespace {

class ProgramAdapter final : public BackEnd {
public:
  ProgramAdapter(std::unique_ptr<Adapter> given, const CompilerOptions &options)
      : BackEnd(given->greeting().name, options), adapter(std::move(given)),
        name(options.spec.id) {}

  /// Takes over what the greeting says of a back end.
  llvm::Error readGreeting() {
    const Json &fields = adapter->greeting().fields;
    if (llvm::Error error = readJson(jsonText(fields), [&](Json &json) {
          own.executes = json.value("executes", true);
          own.optionGroups = json.value("options", own.optionGroups);
        }))
      return error;
    own.batchSize = adapter->greeting().batch;
    own.mixesPipelines = false;
    if (!fields.contains("target"))
      return llvm::Error::success();
    llvm::Expected<Restrictions> stated =
        parseTarget(jsonText(fields["target"]));
    if (!stated)
      return llvm::createFileError("target", stated.takeError());
    own.newestSpec = stated->target.version;
    own.restrictions = std::make_shared<Restrictions>(std::move(*stated));
    return llvm::Error::success();
  }

  void restart() override { wantsFresh = true; }
  std::string id() const override {
    return name.empty() ? adapter->greeting().id() : name;
  }

private:
  Compilation runIn(const std::string &folder, const Job &job,
                    double seconds) override {
    AdapterReply reply =
        adapter->ask({{"folder", folder}, {"options", job.options}}, seconds,
                     std::exchange(wantsFresh, false));
    Compilation &result = reply.compilation;
    // A phase is the nearest that a back end has to a pattern.
    result.pattern = result.step.pass;
    if (!job.trace)
      return result;
    // A job that crashes cannot answer, so this is a question of its own.
    Json commands = adapter
                        ->ask({{"folder", folder},
                               {"options", job.options},
                               {"explain", true}},
                              seconds, /*fresh=*/false)
                        .fields["commands"];
    if (commands.is_string())
      result.texts = {commands};
    return result;
  }

  std::unique_ptr<Adapter> adapter;
  std::string name;
  bool wantsFresh = false;
};

} // namespace

llvm::Expected<std::unique_ptr<Compiler>>
backEndOf(std::unique_ptr<Adapter> adapter, const CompilerOptions &options) {
  std::string what = "the adapter '" + adapter->greeting().name + "'";
  auto compiler = std::make_unique<ProgramAdapter>(std::move(adapter), options);
  if (llvm::Error error = compiler->readGreeting())
    return llvm::createStringError(what + " has a mistake in its greeting: " +
                                   llvm::toString(std::move(error)));
  if (llvm::Error error = compiler->probe(what))
    return error;
  return compiler;
}

} // namespace tosafuzz
