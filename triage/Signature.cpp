#include "triage/Signature.h"

#include "compiler/diagnostics/Refusals.h"
#include "corpus/Traits.h"
#include "oracles/Outcomes.h"
#include "oracles/Rewrite.h"
#include "oracles/Verifier.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tosafuzz {
namespace {

using Marks = std::set<std::string>;

constexpr size_t kMaxNamedOperators = 3;

void markTypes(const Program &program, Marks &marks) {
  for (const Type &type : program.types) {
    if (!type.ranked)
      marks.insert("unranked");
    else if (!type.isStatic())
      marks.insert("dynamic");
    if (!type.quantized.empty())
      marks.insert("quantized");
    else if (isUnsigned(type.element))
      marks.insert("unsigned");
  }
}

void markAttributes(const Node &node, Marks &marks) {
  for (const Attribute &entry : node.attrs.entries) {
    llvm::ArrayRef<llvm::StringLiteral> keywords = infoOf(entry.key).keywords;
    // These two say how a result is judged or a multiplier is typed, and one
    // cause often shows under either setting.
    if (entry.key == Attr::LocalBound || entry.key == Attr::Scale32)
      continue;
    if (node.attrs.flag(entry.key))
      marks.insert(nameOf(entry.key).str());
    else if (!keywords.empty() &&
             node.attrs.text(entry.key) != keywords.front())
      marks.insert(node.attrs.text(entry.key).lower());
  }
}

void markOperands(const Node &node, llvm::ArrayRef<const Node *> definedBy,
                  Marks &marks) {
  size_t data = 0;
  size_t constants = 0;
  for (auto [index, operand] : llvm::enumerate(node.operands)) {
    bool constant = isConstant(formOf(definedBy[operand]));
    if (operandInfo(node.op, index).role == Role::Data) {
      ++data;
      constants += constant ? 1 : 0;
    } else if (!constant) {
      marks.insert("runtime-parameter");
    }
  }
  if (constants != 0)
    marks.insert(constants == data ? "all-constant" : "part-constant");
}

llvm::StringRef classOf(Element element) {
  if (element == Element::Bool)
    return "bool";
  return isFloat(element) ? "float" : "int";
}

void markArithmetic(const Program &program, const Node &node, Marks &marks) {
  if (node.operands.empty() || node.results.empty() || !node.regions.empty())
    return;
  ValueId operand =
      node.op == Op::Select ? node.operands.back() : node.operands.front();
  std::string mark = classOf(program.types[operand].element).str();
  if (infoOf(node.op).family == Family::Conversion)
    mark += "-to-" + classOf(program.types[node.results.front()].element).str();
  marks.insert(mark);
}

/// Letters, digits and a few signs; anything else becomes one dash.
std::string slug(llvm::StringRef text) {
  std::string out;
  for (char c : text) {
    if (llvm::isAlnum(c) || llvm::StringRef("._+").contains(c))
      out += c;
    else if (!out.empty() && out.back() != '-')
      out += '-';
  }
  return llvm::StringRef(out).rtrim("-.").str();
}

/// The helper function that a crash is in, if an operator's own code called it.
/// Operators share such helpers, so it names the cause better than they do.
llvm::StringRef crashedHelper(llvm::ArrayRef<std::string> stack) {
  const auto *caller = llvm::find_if(stack, [](llvm::StringRef frame) {
    return frame.starts_with("mlir::tosa::");
  });
  if (caller == stack.begin() || caller == stack.end())
    return "";
  llvm::StringRef helper = llvm::StringRef(caller[-1]).split('<').first;
  // The C library's functions have no capitals.
  return !helper.contains("::") && llvm::any_of(helper, llvm::isUpper) ? helper
                                                                       : "";
}

/// A pattern or a rule says by itself which other operators it needs; without
/// one, all that are left count.
bool namesOneOperator(const Blame &blame, const Failure &failure) {
  return !blame.op.empty() &&
         (!blame.pattern.empty() || failure.kind > Kind::InvalidIR);
}

/// Whether a value goes wrong on its way through a variable. Then neither what
/// made it nor what it should have been says anything.
bool isLostInAVariable(const Program &program, const Blame &blame,
                       const Failure &failure) {
  return failure.kind == Kind::Miscompile && blame.pattern.empty() &&
         !program.variables.empty();
}

/// The operators that name the cause.
std::string operatorsOf(const Program &program, const Blame &blame,
                        const Failure &failure) {
  if (llvm::StringRef helper = crashedHelper(failure.stack);
      blame.pattern.empty() && !helper.empty())
    return helper.str();
  // Operators share the check of a trait, and the wording names that.
  if (failure.kind == Kind::ShapeInference && citesDeclaration(failure.message))
    return "";
  if (namesOneOperator(blame, failure))
    return blame.op;
  Marks names;
  walk(program.body, [&](const Node &node) {
    // TOSA's passes tell other dialects' operations only from their own.
    if (infoOf(node.op).family == Family::Foreign)
      names.insert("non-tosa");
    else if (!isConstant(node.op))
      names.insert(nameOf(node.op).str());
  });
  // The operator that a diagnostic is about says more than those around it.
  if (failure.kind == Kind::InvalidIR &&
      (names.contains(failure.op) || failure.op == "const"))
    return failure.op;
  // What a region holds is only there to give the pass something to work on.
  for (const Node &node : program.body.nodes)
    if (infoOf(node.op).family == Family::Control)
      return nameOf(node.op).str();
  // Memory corruption resists reduction, and what is left of it is chance.
  return names.size() > kMaxNamedOperators ? "" : llvm::join(names, "+");
}

} // namespace

std::vector<std::string> marksOf(const Program &program, Kind kind,
                                 llvm::StringRef only) {
  Marks marks;
  markTypes(program, marks);
  // Code that cannot read a resource, or mishandles a type, fails whatever else
  // the operator does.
  bool hasResource = false;
  walk(program.body, [&](const Node &node) {
    hasResource |= formOf(&node) == OperandForm::Resource;
  });
  if (kind != Kind::Miscompile && hasResource)
    return {"resource"};
  if (kind != Kind::Miscompile && !marks.empty())
    return {marks.begin(), marks.end()};
  // The operator to name may be one that an earlier pass made.
  bool isThere = false;
  walk(program.body,
       [&](const Node &node) { isThere |= nameOf(node.op) == only; });
  std::vector<const Node *> definedBy = definitions(program);
  walk(program.body, [&](const Node &node) {
    if (isThere && nameOf(node.op) != only && !isConstant(node.op))
      return;
    markAttributes(node, marks);
    markOperands(node, definedBy, marks);
    if (kind == Kind::Miscompile)
      markArithmetic(program, node, marks);
  });
  // Constants tell one fold or pattern's causes apart. The other kinds have a
  // diagnostic or a stack for that.
  if (kind != Kind::Miscompile || only.empty()) {
    marks.erase("all-constant");
    marks.erase("part-constant");
  }
  return {marks.begin(), marks.end()};
}

/// Whether a mark tells causes apart, and not just the samples of one.
static bool separatesCauses(llvm::StringRef mark, const Failure &failure,
                      const Blame &blame, Oracle oracle) {
  switch (failure.kind) {
  case Kind::Crash:
  case Kind::Hang:
    // A transformation that crashes outside any pattern has often made a wild
    // access, which any detail of the program may move onto something harmless.
    // Of a `--run` command, the marks are all that is known.
    return failure.step == Stage::Run ||
           (mark != "arith" &&
            (!blame.pattern.empty() || blame.step == Stage::Verify ||
             !comparesValues(oracle)));
  case Kind::Miscompile: {
    bool isArithmetic =
        llvm::is_contained({"bool", "float", "int"}, mark.split('-').first);
    return !isArithmetic ||
           (failure.symptom != Symptom::Shape &&
            (failure.symptom != Symptom::Undefined || !blame.pattern.empty()));
  }
  case Kind::InvalidIR:
  case Kind::LoweringMissing:
    return true;
  default:
    // The rule or the diagnostic says it all.
    return false;
  }
}

static std::string symptomOf(const Program &program, const Failure &failure,
                             const Blame &blame, Oracle oracle) {
  Marks unusualTypes;
  markTypes(program, unusualTypes);
  switch (failure.kind) {
  case Kind::Miscompile:
    // A hidden size that is computed wrongly shows in either way.
    return failure.symptom == Symptom::Undefined &&
                   unusualTypes.contains("dynamic")
               ? "shape"
               : nameOf(failure.symptom);
  case Kind::InvalidIR:
    // A step that mishandles a type trips whichever check comes first.
    if (!unusualTypes.empty() && comparesValues(oracle))
      return "";
    // Which of the operators that it made comes first depends on attributes.
    return !blame.pattern.empty() &&
                   failure.symptom.sort == Symptom::NoLongerConforming
               ? nameOf(Symptom(Symptom::NoLongerConforming))
               : nameOf(failure.symptom);
  case Kind::RejectsValid:
    // Hidden sizes trip one check after another, each with a wording of its
    // own.
    return llvm::all_of(program.types, std::mem_fn(&Type::isStatic))
               ? nameOf(failure.symptom)
               : "hidden-sizes";
  case Kind::AcceptsInvalid:
    // A result of the wrong rank is one more result of the wrong shape.
    return failure.rule == "result.rank" ? "result.shape" : failure.rule;
  case Kind::ShapeInference:
    if (citesDeclaration(failure.message))
      return "refused " + wordingOf(failure.message);
    // What an operator's own verifier says of an inferred type depends on the
    // axis.
    return llvm::StringRef(failure.message).starts_with("'tosa.")
               ? "refused"
               : nameOf(failure.symptom);
  case Kind::LoweringMissing:
    return "";
  default:
    return nameOf(failure.symptom);
  }
}

std::string signatureOf(const FailingCase &reduced, const Blame &blame) {
  const Program &program = reduced.testCase.program;
  Failure failure = reduced.failure;
  std::string symptom =
      symptomOf(program, failure, blame, reduced.testCase.oracle);
  failure.symptom = parseSymptom(symptom);
  if (isLostInAVariable(program, blame, failure))
    return "miscompile/" + slug(nameOf(blame.step)) + "/variable";

  // The others have one stage, or whichever pass is first to notice a gap.
  std::string step;
  if (failure.kind <= Kind::RejectsValid)
    step = blame.pattern.empty() ? nameOf(blame.step)
                                 : patternFamily(blame.pattern).str();
  std::vector<std::string> left = marksOf(
      program, failure.kind, namesOneOperator(blame, failure) ? blame.op : "");
  // Where a pattern needs an unusual type, a resource is only a
  // constant that happened to do.
  Marks types;
  markTypes(program, types);
  if (!blame.pattern.empty() && !types.empty() &&
      left == std::vector<std::string>{"resource"})
    left.assign(types.begin(), types.end());
  Marks marks;
  for (const std::string &mark : left)
    if (separatesCauses(mark, failure, blame, reduced.testCase.oracle))
      // Only a crash tells a hidden rank from a hidden size.
      marks.insert(mark == "unranked" && failure.kind != Kind::Crash ? "dynamic"
                                                                     : mark);

  std::string signature = nameOf(failure.kind).str();
  for (const std::string &part : {step, operatorsOf(program, blame, failure),
                                  llvm::join(marks, "+"), symptom})
    if (std::string text = slug(part); !text.empty())
      signature += "/" + text;
  return signature;
}

} // namespace tosafuzz
