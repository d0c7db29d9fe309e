#include "tosa/ops/Site.h"

#include "tosa/ops/Definition.h"
#include "tosa/spec/Legality.h"

namespace tosafuzz {

/// Above the rank limit of every level, and short enough to loop over.
static constexpr int64_t kMaxShapeLength = 4096;

Size operator*(Size a, Size b) {
  auto saturate = [](Wide value) {
    return std::clamp(value, -(Wide{1} << 63), Wide{1} << 63);
  };
  return {saturate(a.value) * saturate(b.value), a.known && b.known};
}

Sizes Known::dims() const {
  Sizes sizes;
  for (size_t i = 0; i < shape.size(); ++i)
    sizes.push_back(dim(i));
  return sizes;
}

Size Known::count() const {
  Size count(1, ranked);
  for (size_t i = 0; i < shape.size(); ++i)
    count = count * dim(i);
  return count;
}

Size Known::entry(int64_t index) const {
  if (!value || index >= value->size())
    return {};
  return value->intAt(index);
}

static std::string describe(llvm::ArrayRef<Known> operands) {
  std::string text;
  for (const Known &operand : operands.take_front(6)) {
    text += text.empty() ? "operands " : ", ";
    text += operand.value && operand.value->size() <= 12
                ? toString(*operand.value)
                : toString(Type{operand.element, Shape(operand.shape),
                                operand.ranked});
  }
  return text;
}

void Site::fail(RuleName rule, const llvm::Twine &detail) {
  auto keepIfFirst = [&](std::optional<Violation> &first) {
    if (first)
      return;
    std::string text = detail.str();
    first = {rule.rule, node.op, text.empty() ? describe(in) : text, node.line};
  };
  breaksSeveral |= violation && violation->rule != rule.rule;
  keepIfFirst(rule.rule->kind == RuleKind::Require ? unpredictable : violation);
  if (rule.rule->kind == RuleKind::Level)
    keepIfFirst(overLevel);
}

void Site::levelCheck(Size value, int64_t Limits::*limit, RuleName rule) {
  if (!target)
    return;
  int64_t most = limitsOf(target->level).*limit;
  int64_t shown = std::min<Wide>(value.value, INT64_MAX);
  errorIf(value > most, rule,
          llvm::Twine(shown) + " is above " + llvm::Twine(most));
}

void Site::levelCheck(const Known &tensor) {
  if (!target || tensor.element == Element::Index)
    return;
  levelCheck(tensor.rank(), &Limits::rank, "level.rank");
  sizeCheck(tensor);
}

void Site::sizeCheck(const Known &tensor) {
  if (!target)
    return;
  Size bytes = tensor.count() * ((bitWidth(tensor.element) + 7) / 8);
  errorIf(bytes >= Wide{1} << limitsOf(target->level).log2Size, "level.size");
}

void Site::needRank(size_t operand, int64_t rank) {
  errorIf(in[operand].rank() != rank, "operand.rank",
          operandInfo(node.op, operand).name + " must have rank " +
              llvm::Twine(rank));
}

void Site::needAxes(size_t operand) {
  errorIf(in[operand].rank() == 0, "operand.rank",
          operandInfo(node.op, operand).name + " has rank 0");
}

void Site::needLength(size_t operand, Size length) {
  needRank(operand, 1);
  int64_t shown = length.value;
  errorIf(in[operand].dim(0) != length, "operand.length",
          operandInfo(node.op, operand).name + " must have length " +
              llvm::Twine(shown));
}

void Site::needZeroPoint(size_t operand) {
  needLength(operand, 1);
  const Tensor *zero = in[operand].value;
  if (!zero || zero->size() != 1 || in[operand].element == Element::I8)
    return;
  errorIf(isFloat(zero->element()) ? zero->floatAt(0) != 0
                                   : zero->intAt(0) != 0,
          "zero-point.zero");
}

Size Site::same(Size a, Size b, RuleName rule) {
  errorIf(a != b, rule);
  return a.known ? a : b;
}

Sizes Site::list(Attr attr, size_t length) {
  llvm::ArrayRef<int64_t> entries = attrs.ints(attr);
  errorIf(entries.size() != length, "attribute.length",
          nameOf(attr) + " must have length " + llvm::Twine(length));
  Sizes sizes(entries.begin(), entries.end());
  sizes.resize(length);
  return sizes;
}

int64_t Site::axis(const Known &input) {
  int64_t axis = attrs.integer(Attr::Axis);
  errorIf(axis < 0 || axis > INT32_MAX || axis >= input.rank(), "axis.range",
          "axis " + llvm::Twine(axis));
  return axis;
}

Size Site::divideExactly(Size extent, Size step) {
  errorIf(extent % step != 0, "window.exact-division");
  return extent / step;
}

void Site::setResult(llvm::ArrayRef<Size> sizes) {
  result.emplace();
  bool isShape = !node.results.empty() && resultElement() == Element::Index;
  for (Size size : sizes) {
    errorIf(size < (isShape ? 0 : 1), "size.positive");
    errorIf(size > INT64_MAX, "level.size");
    result->push_back(size.known ? static_cast<int64_t>(size.value) : kDynamic);
  }
}

void Site::setResultLike(const Known &input) {
  if (input.ranked)
    result.emplace(input.shape);
}

void Site::checkSignature() {
  const OpInfo &info = infoOf(node.op);
  size_t named = info.operands.size();
  errorIf(info.variadic ? in.size() + 1 < named : in.size() != named,
          "operand.count");
  errorIf(info.results && node.results.size() != *info.results, "result.count");
  errorIf(node.regions.size() != info.regions, "region.count");
  for (const Known &operand : in) {
    if (operand.element == Element::Index) {
      errorIf(!(operand.rank() == 1 && operand.dim(0) >= 0), "operand.rank");
      errorIf(operand.dim(0) > kMaxShapeLength, "level.rank");
      continue;
    }
    for (int64_t size : operand.shape)
      errorIf(size < 1 && size != kDynamic, "size.positive");
  }
}

void Site::checkAttributes() {
  for (Attr attr : infoOf(node.op).attrs) {
    const AttrInfo &info = infoOf(attr);
    const AttrValue *given = attrs.find(attr);
    errorIf(!given && !isOptional(attr), "attribute.missing", info.name);
    errorIf(given && (!holdsKind(*given, info.kind) ||
                      (!info.keywords.empty() &&
                       !llvm::is_contained(info.keywords, attrs.text(attr)))),
            "attribute.type", info.name);
  }
}

void Site::check() {
  checkSignature();
  checkAttributes();
  if (violation)
    return;
  row = rowOf(program, node);
  if (!row) {
    std::string types;
    for (const Known &operand : in)
      types += nameOf(operand.element).str() + " ";
    for (ValueId id : node.results)
      types += "-> " + nameOf(program.types[id].element).str() + " ";
    if (std::optional<Element> accumulator = attrs.element(Attr::AccType))
      types += "in " + nameOf(*accumulator).str();
    fail("type.row", llvm::StringRef(types).rtrim());
    return;
  }
  if (target && !row->existsIn(target->version))
    fail("type.row", toString(node.op, *row) + " is new in TOSA 1.1");
  if (target && !row->isBeyondSpec(target->version) && !row->isIn(*target))
    fail("target.row", toString(node.op, *row));
  definitionOf(node.op).check(*this);
}

Site declaredSite(const Program &program, const Node &node,
                  llvm::ArrayRef<const Node *> definitions) {
  Site site(program, node);
  for (ValueId id : node.operands) {
    site.in.push_back(knownOf(program.types[id]));
    if (definitions[id] && isConstant(definitions[id]->op))
      site.in.back().value = definitions[id]->attrs.tensor(Attr::Values);
  }
  site.check();
  return site;
}

void sameShape(Site &site) { site.setResultLike(site.in[0]); }

void broadcastShape(Site &site) {
  std::optional<Sizes> shape;
  bool hidden = false;
  for (auto [index, operand] : llvm::enumerate(site.in)) {
    if (operandInfo(site.node.op, index).role != Role::Data)
      continue;
    hidden |= !operand.ranked;
    if (!operand.ranked)
      continue;
    if (!shape)
      shape.emplace(operand.shape.size(), Size(1));
    site.errorIf(shape->size() != operand.shape.size(), "broadcast.same-rank");
    for (auto [axis, size] : llvm::enumerate(*shape)) {
      Size other = operand.dim(axis);
      if (size == 1)
        size = other;
      else if (other != 1)
        size = site.same(size, other, "broadcast.sizes");
    }
  }
  if (!shape)
    return;
  for (Size &size : *shape)
    if (hidden && size == 1)
      size = Size();
  site.setResult(*shape);
}

} // namespace tosafuzz
