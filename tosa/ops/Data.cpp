// Constants and IDENTITY, and the signatures of the operators that have regions
// or state, which the checker and the evaluator follow themselves.

#include "tosa/ops/Call.h"
#include "tosa/ops/Families.h"

#include "llvm/ADT/STLExtras.h"

namespace tosafuzz {
namespace {

using enum Element;

void checkConst(Site &site) {
  const Tensor &values = *site.attrs.tensor(Attr::Values);
  site.errorIf(values.element() != site.resultElement(), "attribute.type",
               "values");
  site.errorIf(values.element() == Index && values.shape().size() != 1,
               "attribute.type", "values must have rank 1");
  site.setResult(Sizes(values.shape().begin(), values.shape().end()));
  if (site.attrs.text(Attr::Form) == "ARITH")
    site.beyondSpec = {Departure::Kind::OtherDialect, "arith.constant"};
  if (values.element() == I4 && llvm::is_contained(values.words(), -8))
    site.beyondSpec = {Departure::Kind::ValueRange, "an i4 of -8"};
}

/// CONST and IDENTITY may flush.
void yieldFlushed(Call &call, const Allowed &values) {
  auto isSubnormal = [&](int64_t word) {
    double magnitude = std::abs(std::bit_cast<double>(word));
    return magnitude != 0 && magnitude < call.format.leastNormal;
  };
  if (!isFloat(call.element) ||
      (values.exact() && llvm::none_of(values.exact()->words(), isSubnormal)))
    return call.yield(values);
  call.generate([&](int64_t i) { return call.read(values, i); },
                values.isSplat());
}

void constant(Call &call) {
  yieldFlushed(call, Allowed(*call.attrs.tensor(Attr::Values)));
}

void identity(Call &call) { yieldFlushed(call, call.in(0)); }

void checkLists(Site &site, size_t firstInput) {
  for (const Known &operand : site.in)
    site.errorIf(operand.element == Index, "type.row");
  site.levelCheck(
      std::max(site.in.size() - firstInput, site.node.results.size()),
      &Limits::listSize, "level.list-size");
}

void checkCondIf(Site &site) {
  site.errorIf(site.in[0].element != Bool, "condition.type");
  for (Size size : site.in[0].dims())
    site.errorIf(size != 1, "condition.size");
  site.levelCheck(site.in[0]);
  checkLists(site, 1);
}

void checkWhileLoop(Site &site) {
  site.errorIf(site.in.size() != site.node.results.size(), "result.count");
  checkLists(site, 0);
}

void checkVariableUse(Site &site) {
  llvm::StringRef name = site.attrs.text(Attr::Name);
  const auto &variables = site.program.variables;
  auto variable = std::ranges::find(variables, name.str(), &Variable::name);
  if (variable == variables.end())
    return site.errorIf(true, "variable.declared", name);
  Known declared = knownOf(variable->type);
  if (site.node.op == Op::VariableRead) {
    site.errorIf(site.resultElement() != declared.element, "variable.type",
                 name);
    return site.setResultLike(declared);
  }
  const Known &input = site.in[0];
  site.errorIf(input.element != declared.element ||
                   input.rank() != declared.rank(),
               "variable.type", name);
  for (size_t i = 0; i < input.shape.size(); ++i)
    site.same(input.dim(i), declared.dim(i), "variable.type");
}

} // namespace

void addDataOps(Table &table) {
  TypeList all = inEitherProfile({Bool, I8, I16, I32}) +
                 TypeList{I4, I48, I64, U8, U16, U32} + fp8s() + floats();
  table.add(Op::Const, Family::Data, {}, checkConst, constant)
      .attrs({Attr::Values, Attr::Form})
      .rows(all);
  table.add(Op::ConstShape, Family::Data, {}, checkConst, constant)
      .attrs({Attr::Values})
      .rows(inEitherProfile({Index}));
  table.add(Op::Identity, Family::Data, {{"input1"}}, sameShape, identity)
      .rows(all);

  auto addControl = [&](Op op, std::vector<OperandInfo> operands,
                        void (*check)(Site &)) {
    table.add(op, Family::Control, std::move(operands), check, nullptr)
        .variadic()
        .results(std::nullopt)
        .row({.needs = with({Feature::ControlFlow})})
        .info.regions = 2;
  };
  addControl(Op::CondIf,
             {{"condition", Role::Data, Meaning::Condition}, {"input_list"}},
             checkCondIf);
  addControl(Op::WhileLoop, {{"input_list"}}, checkWhileLoop);

  Needs asFloat = with({Feature::ProFp, Feature::Variable});
  TypeList stored = TypeList{{I8, with({Feature::ProInt, Feature::Variable})},
                             {F16, asFloat},
                             {F32, asFloat}} +
                    beyondSpec({Bool, I16, I32, I64, BF16, F64});
  table.add(Op::VariableRead, Family::Variable, {}, checkVariableUse, nullptr)
      .attrs({Attr::Name})
      .rows(stored);
  table
      .add(Op::VariableWrite, Family::Variable, {{"input1"}}, checkVariableUse,
           nullptr)
      .attrs({Attr::Name})
      .results(0)
      .rows(stored);
}

} // namespace tosafuzz
