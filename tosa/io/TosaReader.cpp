#include "tosa/io/TosaFile.h"
#include "tosa/io/TosaSchema.h"
#include "tosa/spec/Operators.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"

#include <flatbuffers/flatbuffers.h>
#include <numeric>

namespace tosafuzz {

namespace {

using namespace schema;

// Tables may share their parts, so a small file can stand for a huge program.
constexpr size_t kMaxParts = 4'000'000;
constexpr int64_t kMaxElements = int64_t(1) << 28;
constexpr unsigned kMaxNesting = 64;

struct Refusal : std::runtime_error {
  Refusal(const llvm::Twine &message, std::errc code)
      : runtime_error(message.str()), code(code) {}
  std::errc code;
};

[[noreturn]] void refuse(const llvm::Twine &message) {
  throw Refusal(message, std::errc::invalid_argument);
}

[[noreturn]] void decline(const llvm::Twine &what) {
  throw Refusal(what + " is not supported", std::errc::not_supported);
}

/// A table of the file. Each accessor verifies what it returns, and gives an
/// empty value for a field that is absent.
class View {
public:
  View(flatbuffers::Verifier &verifier, const uint8_t *start)
      : verifier(&verifier),
        table(reinterpret_cast<const flatbuffers::Table *>(start)) {
    require(!table ||
            (table->VerifyTableStart(verifier) && verifier.EndTable()));
  }

  template <typename T>
  T number(uint16_t position) const {
    require(!table || table->VerifyField<T>(*verifier, position, sizeof(T)));
    return table ? table->GetField<T>(position, 0) : 0;
  }

  View child(uint16_t position) const { return {*verifier, target(position)}; }

  llvm::StringRef bytes(uint16_t position) const {
    return bytesAt(target(position));
  }

  Shape integers(uint16_t position) const {
    const auto *values = vector<int32_t>(target(position));
    return values ? Shape(values->begin(), values->end()) : Shape();
  }

  std::vector<View> children(uint16_t position) const {
    std::vector<View> views;
    for (const uint8_t *start : targets(position))
      views.emplace_back(*verifier, start);
    return views;
  }

  std::vector<llvm::StringRef> names(uint16_t position) const {
    std::vector<llvm::StringRef> all;
    for (const uint8_t *start : targets(position)) {
      // Names count towards kMaxParts as tables do.
      require(verifier->VerifyComplexity() && verifier->EndTable());
      all.push_back(bytesAt(start));
    }
    return all;
  }

  static void require(bool isSound) {
    if (!isSound)
      refuse("the .tosa file is cut off or damaged");
  }

private:
  const uint8_t *target(uint16_t position) const {
    require(!table || table->VerifyOffset(*verifier, position));
    return table ? table->GetPointer<const uint8_t *>(position) : nullptr;
  }

  template <typename T>
  const flatbuffers::Vector<T> *vector(const uint8_t *start) const {
    const auto *values =
        reinterpret_cast<const flatbuffers::Vector<T> *>(start);
    require(verifier->VerifyVector(values));
    return values;
  }

  llvm::StringRef bytesAt(const uint8_t *start) const {
    const auto *values = vector<char>(start);
    return values ? llvm::StringRef(values->data(), values->size()) : "";
  }

  std::vector<const uint8_t *> targets(uint16_t position) const {
    std::vector<const uint8_t *> starts;
    if (const auto *offsets = vector<uint32_t>(target(position)))
      for (size_t i = 0; i < offsets->size(); ++i)
        starts.push_back(offsets->Data() + 4 * i + offsets->Get(i));
    return starts;
  }

  flatbuffers::Verifier *verifier;
  const flatbuffers::Table *table;
};

Element elementFor(uint32_t code) {
  std::optional<Element> element = elementOfCode(code);
  if (!element)
    decline("the element type with the code " + llvm::Twine(code));
  return *element;
}

/// What one block knows of its names.
struct Scope {
  struct Declared {
    Type type;
    llvm::StringRef data;
    /// Set for a variable.
    std::optional<std::string> variable;
    std::optional<ValueId> value;
    /// The operator that gives it, if that has not been read yet.
    std::optional<size_t> producer;
  };

  Declared &operator[](llvm::StringRef name) {
    auto found = declared.find(name);
    if (found == declared.end())
      refuse("the tensor '" + name.take_front(80) + "' is not declared");
    return found->second;
  }

  llvm::StringMap<Declared> declared;
  Graph graph;
};

class Reader {
public:
  explicit Reader(llvm::StringRef file)
      : file(file),
        verifier(file.bytes_begin(),
                 std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1),
                 kMaxNesting, kMaxParts) {}

  Program read() {
    flatbuffers::uoffset_t start = verifier.VerifyOffset(0);
    View::require(start != 0);
    View root(verifier, file.bytes_begin() + start);
    if (auto major =
            root.child(graph::kVersion).number<int32_t>(version::kMajor);
        major != 1)
      refuse("the .tosa file is of TOSA " + llvm::Twine(major) +
             ".x, and we read 1.x; export it again with a newer converter");
    std::optional<View> entry;
    for (const View &region : root.children(graph::kRegions))
      for (const View &block : region.children(region::kBlocks)) {
        blocks.try_emplace(region.bytes(kName), block);
        blocks.try_emplace(block.bytes(kName), block);
        entry = entry.value_or(block);
      }
    if (!entry)
      refuse("the .tosa file holds no graph");
    program.body =
        readBlock(blocks.contains("main") ? blocks.at("main") : *entry, 0);
    return std::move(program);
  }

private:
  Tensor valuesOf(const Type &type, llvm::StringRef data) {
    if (!type.isStatic() ||
        data.size() < bytesFor(type.element, elementCount(type.shape)))
      refuse("a constant of the type " + toString(type) + " has " +
             llvm::Twine(data.size()) + " bytes");
    elements += elementCount(type.shape);
    if (elements > kMaxElements)
      refuse("the constants are past the limit of 2^28 elements");
    return tensorOf(type.element, type.shape, data);
  }

  void declareTensor(const View &view, Scope &scope) {
    Scope::Declared &entry = scope.declared[view.bytes(kName)];
    if (view.number<uint32_t>(tensor::kScaleType) != 0)
      decline("a block-scaled tensor");
    entry.type = {elementFor(view.number<uint32_t>(tensor::kType)),
                  view.integers(tensor::kShape),
                  view.number<uint8_t>(tensor::kIsUnranked) == 0};
    if (!entry.type.ranked)
      entry.type.shape.clear();
    for (int64_t &size : entry.type.shape)
      size = std::max(size, kDynamic);
    entry.data = view.bytes(tensor::kData);
    // The data of a large model follow the FlatBuffer.
    if (auto offset = view.number<uint64_t>(tensor::kOffset); offset > 1)
      entry.data = file.substr(offset, view.number<uint64_t>(tensor::kSize));
    if (view.number<uint8_t>(tensor::kIsVariable) == 0)
      return;
    llvm::StringRef name = view.bytes(tensor::kVariableName);
    entry.variable = (name.empty() ? view.bytes(kName) : name).str();
    if (variables.insert(*entry.variable).second)
      program.variables.push_back(
          {*entry.variable, entry.type,
           entry.data.empty()
               ? std::nullopt
               : std::optional(valuesOf(entry.type, entry.data))});
  }

  static Node variableNode(Op op, const std::string &name) {
    Node node{op};
    node.attrs.set(Attr::Name, name);
    return node;
  }

  ValueId use(llvm::StringRef name, Scope &scope) {
    Scope::Declared &entry = scope[name];
    if (entry.variable) {
      Node &read = scope.graph.nodes.emplace_back(
          variableNode(Op::VariableRead, *entry.variable));
      return read.results.emplace_back(program.addValue(entry.type));
    }
    // Some writers leave out the CONST of a tensor with data.
    if (!entry.value && (entry.producer || entry.data.empty()) &&
        !(entry.type.element == Element::Index && entry.type.shape == Shape{0}))
      refuse("the tensor '" + name.take_front(80) +
             "' has no value where it is used");
    if (!entry.value)
      entry.value = scope.graph.nodes
                        .emplace_back(makeConstant(
                            program, valuesOf(entry.type, entry.data)))
                        .results[0];
    return *entry.value;
  }

  void readAttributes(const View &fields, Node &node, unsigned depth) {
    for (unsigned index = 0; index < infoOf(node.op).regions; ++index) {
      auto block = blocks.find(fields.bytes(field(index)));
      if (block == blocks.end())
        refuse("a region of " + nameOf(node.op) + " is not in the file");
      node.regions.push_back(readBlock(block->second, depth + 1));
    }
    if (node.op == Op::Cast && fields.number<uint8_t>(field(0)) != 0)
      decline("a cast with input_unsigned");
    for (auto [index, key] : llvm::enumerate(fieldsOf(node.op)))
      if (std::optional<AttrValue> value =
              valueOf(fields, field(index), key, node))
        node.attrs.set(key, std::move(*value));
  }

  /// Nothing for an optional attribute that has its default.
  std::optional<AttrValue> valueOf(const View &fields, uint16_t position,
                                   Attr key, const Node &node) {
    switch (infoOf(key).kind) {
    case AttrKind::Flag:
      if (bool flag = fields.number<uint8_t>(position);
          flag || !isOptional(key))
        return flag;
      break;
    case AttrKind::Int:
      return int64_t(fields.number<int32_t>(position));
    case AttrKind::Ints:
      return fields.integers(position);
    case AttrKind::Text:
      if (auto code = fields.number<uint32_t>(position);
          code > (isOptional(key) ? 1U : 0U) && code <= keywordsOf(key).size())
        return keywordsOf(key)[code - 1].str();
      break;
    case AttrKind::Element:
      return elementFor(fields.number<uint32_t>(position));
    case AttrKind::Tensor:
      if (!node.operands.empty())
        return valuesOf({program.types[node.operands[0]].element},
                        fields.bytes(position));
    }
    return std::nullopt;
  }

  void readOperator(const View &view, Scope &scope, unsigned depth) {
    auto code = view.number<uint32_t>(op::kCode);
    if (code == kVariableCode)
      return;
    std::optional<Op> op = opOfCode(code);
    if (!op)
      decline("the operator with the code " + llvm::Twine(code));
    std::vector<llvm::StringRef> inputs = view.names(op::kInputs),
                                 outputs = view.names(op::kOutputs);
    for (llvm::StringRef name : outputs)
      scope[name].producer.reset();
    if (isConstant(*op)) {
      for (llvm::StringRef name : outputs)
        use(name, scope);
      return;
    }
    Node node{infoOf(*op).family == Family::Variable ? Op::Identity : *op};
    for (llvm::StringRef name : inputs)
      node.operands.push_back(use(name, scope));
    // A copy from or to a variable's tensor is only the read or the write.
    if (node.op == Op::Identity && inputs.size() == 1 && outputs.size() == 1 &&
        (scope[inputs[0]].variable || scope[outputs[0]].variable))
      return bind(outputs[0], node.operands[0], scope);
    readAttributes(view.child(op::kAttributes), node, depth);
    for (llvm::StringRef name : outputs)
      node.results.push_back(program.addValue(scope[name].type));
    ValueIds results = scope.graph.nodes.emplace_back(std::move(node)).results;
    for (auto [name, id] : llvm::zip(outputs, results))
      bind(name, id, scope);
  }

  static void bind(llvm::StringRef name, ValueId id, Scope &scope) {
    Scope::Declared &entry = scope[name];
    if (!entry.variable)
      entry.value = id;
    else
      scope.graph.nodes
          .emplace_back(variableNode(Op::VariableWrite, *entry.variable))
          .operands = {id};
  }

  /// In the file's order, but each after the operators that give its inputs.
  void readOperators(llvm::ArrayRef<View> operators, Scope &scope,
                     unsigned depth) {
    for (auto [index, view] : llvm::enumerate(operators))
      for (llvm::StringRef name : view.names(op::kOutputs))
        if (Scope::Declared &entry = scope[name];
            !entry.variable && !entry.value)
          entry.producer = index;
    enum class State : uint8_t { Waiting, Opened, Read };
    std::vector<State> states(operators.size());
    std::vector<size_t> stack(operators.size());
    std::iota(stack.rbegin(), stack.rend(), 0);
    while (!stack.empty()) {
      size_t index = stack.back();
      if (states[index] == State::Waiting) {
        states[index] = State::Opened;
        for (llvm::StringRef name : operators[index].names(op::kInputs))
          if (std::optional<size_t> producer = scope[name].producer;
              producer && states[*producer] == State::Waiting)
            stack.push_back(*producer);
        continue;
      }
      stack.pop_back();
      if (std::exchange(states[index], State::Read) == State::Opened)
        readOperator(operators[index], scope, depth);
    }
  }

  Graph readBlock(const View &view, unsigned depth) {
    if (depth > kMaxNesting)
      refuse("regions are nested past the limit of " +
             llvm::Twine(kMaxNesting));
    Scope scope;
    for (const View &each : view.children(block::kTensors))
      declareTensor(each, scope);
    for (const View &each : view.children(block::kShapes))
      scope.declared[each.bytes(kName)] = {
          {Element::Index, {each.number<uint32_t>(shape::kRank)}},
          each.bytes(shape::kData)};
    for (llvm::StringRef name : view.names(block::kInputs)) {
      Scope::Declared &entry = scope[name];
      entry.value =
          scope.graph.arguments.emplace_back(program.addValue(entry.type));
    }
    readOperators(view.children(block::kOperators), scope, depth);
    for (llvm::StringRef name : view.names(block::kOutputs)) {
      ValueId id = use(name, scope);
      scope.graph.results.push_back(id);
    }
    return std::move(scope.graph);
  }

  llvm::StringRef file;
  flatbuffers::Verifier verifier;
  llvm::StringMap<View> blocks;
  llvm::StringSet<> variables;
  int64_t elements = 0;
  Program program;
};

} // namespace

bool isTosaFile(llvm::StringRef bytes) {
  // It follows the offset of the root table, whose last byte is no letter.
  return bytes.substr(4, 4) == kIdentifier && bytes[3] == 0;
}

llvm::Expected<Program> parseTosaFile(llvm::StringRef bytes) {
  if (!isTosaFile(bytes))
    return llvm::createStringError("this is not a .tosa file");
  // The library reads numbers in place, so they have to be aligned.
  auto aligned = llvm::MemoryBuffer::getMemBufferCopy(bytes);
  try {
    Program program = Reader(aligned->getBuffer()).read();
    if (llvm::Error error = checkStructure(program))
      return error;
    renumber(program);
    return program;
  } catch (const Refusal &refusal) {
    return llvm::createStringError(std::make_error_code(refusal.code),
                                   llvm::Twine(refusal.what()));
  }
}

} // namespace tosafuzz
