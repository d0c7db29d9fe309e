#include "reports/render/LitTest.h"

#include "oracles/Verifier.h"
#include "passes/Catalog.h"
#include "reports/render/Template.h"
#include "support/Quoting.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tosafuzz {
namespace {

/// To lit a single % starts a substitution.
std::string forLit(llvm::StringRef text) {
  return llvm::join(llvm::split(oneLine(text), '%'), "%%");
}

/// Where the operator is named in either syntax, or npos.
size_t findOperator(llvm::StringRef text, const std::string &op,
                    size_t from = 0) {
  return std::min(text.find("tosa." + op + " ", from),
                  text.find("tosa." + op + "\"", from));
}

/// A directive that the wrong output of a rewrite fails: a constant that it
/// made must not be there, or an operator that it dropped must.
std::string checkOfRewrite(const Finding &finding,
                           const Transcript &transcript) {
  if (finding.failure.kind != Kind::Miscompile ||
      finding.reduced.oracle != Oracle::Rewrite ||
      transcript.end != Transcript::End::Succeeds ||
      llvm::any_of(finding.reduced.passes,
                   [](const Pass &pass) { return lowersTosa(pass); }))
    return "";
  llvm::StringRef output = transcript.printed;
  bool isFolded = llvm::all_of(finding.ops, [&](const std::string &op) {
    return findOperator(output, op) == llvm::StringRef::npos;
  });
  if (!isFolded)
    return "";
  // Without arguments a mended fold may still fold.
  if (!finding.reduced.inputs.empty() &&
      llvm::is_contained(finding.ops, finding.blame.op))
    return "CHECK: tosa." + finding.blame.op;
  if (output.count("dense<") != 1)
    return "";
  std::string constant = "dense<" + output.split("dense<")
                                        .second.split('}')
                                        .first.split('\n')
                                        .first.rtrim(" >")
                                        .str();
  return llvm::StringRef(transcript.program).contains(constant) ||
                 llvm::StringRef(constant).contains("[[")
             ? ""
             : "CHECK-NOT: " + constant + ">";
}

/// The program with an `expected-error` before the guilty operator, if that has
/// one line.
std::string withExpectedError(llvm::StringRef program, const std::string &op) {
  size_t at = findOperator(program, op);
  if (at == llvm::StringRef::npos ||
      findOperator(program, op, at + 1) != llvm::StringRef::npos)
    return "";
  size_t start = program.rfind('\n', at) + 1;
  llvm::StringRef indent = program.substr(start).take_while(llvm::isSpace);
  return (program.take_front(start) + indent +
          "// expected-error @+1 {{'tosa." + op + "' op}}\n" +
          program.substr(start))
      .str();
}

/// The error has to be about the operator that is at fault. If a pass's invalid
/// output already gives such an error, the verifier must give it with no pass.
TemplateData testOfRefusal(const Violation &fault,
                           const Transcript &transcript) {
  std::string error =
      "error: 'tosa." + (fault.op ? nameOf(*fault.op).str() + "' op" : "");
  TemplateData test = {{"must_refuse", true}, {"check", "CHECK: " + error}};
  if (llvm::StringRef(transcript.printed).contains(error))
    test["flags"] = "";
  return test;
}

/// The section of the template, and what it needs.
TemplateData shortTest(const Finding &finding, const Reproducer &reproducer) {
  const Transcript &transcript = reproducer.transcript;
  Evidence evidence = reproducer.evidence;
  if (finding.failure.symptom == phantomTypeSymptom())
    return {{"must_refuse", true},
            {"check", "CHECK-NOT: " + finding.failure.message}};
  if (std::string check = checkOfRewrite(finding, transcript); !check.empty())
    return {{"checks_output", true}, {"check", check}};
  if (evidence == Evidence::HasLine || evidence == Evidence::LacksLine)
    return {{"checks_output", true},
            {"generic", true},
            {"check",
             (evidence == Evidence::HasLine ? "CHECK-NOT: {{" : "CHECK: {{") +
                 reproducer.line + "}}"}};
  if (evidence == Evidence::Accepted)
    if (std::string text =
            withExpectedError(transcript.program, finding.failure.op);
        !text.empty())
      return {{"expects_error", true}, {"program", text}};
  if (!llvm::is_contained({Evidence::Crash, Evidence::Hang, Evidence::Error,
                           Evidence::Accepted, Evidence::RoundTrip},
                          evidence))
    return nullptr;
  if (Legality legality =
          checkProgram(finding.reduced.program, finding.reduced.target);
      !legality.isLegal())
    return testOfRefusal(legality.violations.front(), transcript);
  // That the command ends well is a test only if today it does not.
  using enum Transcript::End;
  if (evidence != Evidence::Hang && transcript.end != Fails &&
      transcript.end != Crashes)
    return nullptr;
  return {{"checks_output", true}, {"check", "CHECK: return"}};
}

} // namespace

std::string litTest(const Finding &finding, const Reproducer &reproducer) {
  if (finding.isOfBackEnd)
    return "";
  const Transcript &transcript = reproducer.transcript;
  bool hasSchedule = reproducer.runTest ? !reproducer.schedule.empty()
                                        : transcript.usesSchedule();
  TemplateData data = {{"schedule", hasSchedule ? reproducer.schedule : ""},
                       {"file", hasSchedule ? "program.mlir" : "%s"},
                       {"flags", forLit(llvm::join(transcript.flags, " "))},
                       {"reads_back", transcript.readsBack},
                       {"program", transcript.program}};
  if (TemplateData fields = shortTest(finding, reproducer); !fields.is_null()) {
    data.update(fields);
    return renderTemplate("lit-test.mlir", data);
  }
  if (!reproducer.runTest)
    return "";
  data.update({{"runs", true},
               {"pipeline", forLit(reproducer.pipeline)},
               {"lowering", reproducer.lowering},
               {"codegen", reproducer.codegen},
               {"level", finding.reduced.optLevel},
               {"runtime", llvm::join(reproducer.runtime, ",%mlir_")},
               {"program", reproducer.runTest->text}});
  return renderTemplate("lit-test.mlir", data);
}

} // namespace tosafuzz
