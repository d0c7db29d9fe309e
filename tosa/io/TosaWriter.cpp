#include "tosa/io/TosaFile.h"
#include "tosa/io/TosaSchema.h"
#include "tosa/spec/Legality.h"

#include "llvm/ADT/DenseSet.h"

#include <flatbuffers/flatbuffers.h>

namespace tosafuzz {

namespace {

using namespace schema;
using Offset = flatbuffers::Offset<void>;
using Names = std::vector<std::string>;

/// What the format cannot express.
class Inexpressible : public std::runtime_error {
  using runtime_error::runtime_error;
};

/// A table's strings and lists have to be written before the table is begun.
class Writer {
public:
  explicit Writer(const Program &program)
      : program(program), definedBy(definitions(program)) {}

  std::string write() {
    addRegion("main", program.body);
    // The entry is the first region, and was finished last.
    std::ranges::rotate(regions, regions.end() - 1);
    bool isDraft = needsDraft();
    Offset list = out.CreateVector(regions).Union();
    auto start = out.StartTable();
    out.AddElement<int32_t>(version::kMajor, 1, -1);
    out.AddElement<int32_t>(version::kMinor, isDraft, -1);
    out.AddElement<int32_t>(version::kPatch, 0, -1);
    out.AddElement<uint8_t>(version::kDraft, isDraft, 1);
    Offset stamp = out.EndTable(start);
    out.Finish(table({{graph::kVersion, stamp}, {graph::kRegions, list}}),
               kIdentifier);
    return {reinterpret_cast<const char *>(out.GetBufferPointer()),
            out.GetSize()};
  }

private:
  using Offsets = std::vector<std::pair<uint16_t, Offset>>;
  using Numbers = std::vector<std::pair<uint16_t, uint32_t>>;

  struct Block {
    std::vector<Offset> operators, tensors, shapes;
  };

  bool needsDraft() const {
    bool needs = false;
    walk(program.body, [&](const Node &node) {
      const Row *row = rowOf(program, node);
      needs |= row && row->isBeyondSpec() && !row->isBeyondSpec(kSpec1_1Draft);
    });
    return needs;
  }

  Offset table(const Offsets &offsets, const Numbers &words = {},
               const Numbers &bytes = {}) {
    auto start = out.StartTable();
    for (auto [position, offset] : offsets)
      out.AddOffset(position, offset);
    for (auto [position, word] : words)
      out.AddElement<uint32_t>(position, word, 0);
    for (auto [position, byte] : bytes)
      out.AddElement<uint8_t>(position, byte, 0);
    return out.EndTable(start);
  }

  Offset text(const std::string &string) {
    return out.CreateString(string).Union();
  }
  Offset texts(const Names &names) {
    return out.CreateVectorOfStrings(names).Union();
  }
  Offset list(const std::vector<Offset> &tables) {
    return out.CreateVector(tables).Union();
  }
  Offset integers(llvm::ArrayRef<int64_t> values) {
    if (!llvm::all_of(values, llvm::isInt<32>))
      throw Inexpressible("a size or an attribute past 32 bits");
    return out.CreateVector(std::vector<int32_t>(values.begin(), values.end()))
        .Union();
  }
  Offset data(const Tensor *values) {
    if (!values)
      return {};
    if (bytesFor(values->element(), values->size()) + out.GetSize() >
        FLATBUFFERS_MAX_BUFFER_SIZE / 2)
      throw Inexpressible("more than 1 GiB of constants");
    std::string bytes = bytesOf(*values);
    out.ForceVectorAlignment(bytes.size(), 1, 8);
    return out
        .CreateVector(reinterpret_cast<const uint8_t *>(bytes.data()),
                      bytes.size())
        .Union();
  }

  static uint32_t typeCode(Element element) {
    if (codeOf(element) == 0)
      throw Inexpressible("the type " + nameOf(element).str());
    return codeOf(element);
  }

  static std::string nameFor(ValueId id) { return "v" + std::to_string(id); }
  static Names namesFor(llvm::ArrayRef<ValueId> ids) {
    Names names;
    llvm::append_range(names, llvm::map_range(ids, nameFor));
    return names;
  }

  Offset tensorTable(const std::string &name, const Type &type,
                     const Tensor *values, const Variable *variable = nullptr) {
    return table(
        {{kName, text(name)},
         {tensor::kShape, integers(type.shape)},
         {tensor::kData, data(values)},
         {tensor::kVariableName, variable ? text(variable->name) : Offset()}},
        {{tensor::kType, typeCode(type.element)}},
        {{tensor::kIsVariable, variable != nullptr},
         {tensor::kIsUnranked, !type.ranked}});
  }

  void declare(ValueId id, Block &block) {
    const Type &type = program.types[id];
    const Tensor *values =
        definedBy[id] ? definedBy[id]->attrs.tensor(Attr::Values) : nullptr;
    if (type.element != Element::Index)
      block.tensors.push_back(tensorTable(nameFor(id), type, values));
    else
      block.shapes.push_back(
          table({{kName, text(nameFor(id))}, {shape::kData, data(values)}},
                {{shape::kRank, elementCount(type.shape)}}));
  }

  Offset attributesOf(const Node &node) {
    Offsets offsets;
    Numbers words, bytes;
    for (auto [index, region] : llvm::enumerate(node.regions)) {
      std::string name = "region" + std::to_string(++regionCount);
      addRegion(name, region);
      offsets.emplace_back(field(index), text(name));
    }
    const Attributes &attrs = node.attrs;
    for (auto [index, key] : llvm::enumerate(fieldsOf(node.op))) {
      uint16_t position = field(index);
      switch (infoOf(key).kind) {
      case AttrKind::Flag:
        bytes.emplace_back(position, attrs.flag(key));
        break;
      case AttrKind::Int:
        words.emplace_back(position, attrs.integer(key));
        break;
      case AttrKind::Ints:
        offsets.emplace_back(position, integers(attrs.ints(key)));
        break;
      case AttrKind::Text:
        words.emplace_back(position,
                           llvm::find(keywordsOf(key), attrs.text(key)) -
                               keywordsOf(key).begin() + 1);
        break;
      case AttrKind::Element:
        if (std::optional<Element> element = attrs.element(key))
          words.emplace_back(position, typeCode(*element));
        break;
      case AttrKind::Tensor:
        offsets.emplace_back(position, data(attrs.tensor(key)));
      }
    }
    return table(offsets, words, bytes);
  }

  Offset operatorTable(const Node &node) {
    uint32_t code = codeOf(node.op);
    if (code == 0)
      throw Inexpressible(nameOf(node.op).str());
    Names inputs = namesFor(node.operands), outputs = namesFor(node.results);
    // A variable is read and written by an IDENTITY from or to its tensor.
    bool usesVariable = infoOf(node.op).family == Family::Variable;
    if (usesVariable)
      (node.op == Op::VariableRead ? inputs : outputs)
          .push_back("variable_" + node.attrs.text(Attr::Name).str());
    return table({{op::kAttributes, attributesOf(node)},
                  {op::kInputs, texts(inputs)},
                  {op::kOutputs, texts(outputs)}},
                 {{op::kCode, usesVariable ? codeOf(Op::Identity) : code}},
                 {{op::kAttributeCode, code}});
  }

  void addRegion(const std::string &name, const Graph &graph) {
    Block parts;
    for (const Variable &variable : program.variables)
      parts.tensors.push_back(tensorTable(
          "variable_" + variable.name, variable.type,
          variable.initial ? &*variable.initial : nullptr, &variable));
    llvm::DenseSet<ValueId> own;
    auto define = [&](llvm::ArrayRef<ValueId> ids) {
      own.insert_range(ids);
      for (ValueId id : ids)
        declare(id, parts);
    };
    auto use = [&](llvm::ArrayRef<ValueId> ids) {
      if (!llvm::all_of(ids, [&](ValueId id) { return own.contains(id); }))
        throw Inexpressible("a region that uses a value from outside it");
    };
    define(graph.arguments);
    for (const Node &node : graph.nodes) {
      use(node.operands);
      define(node.results);
      parts.operators.push_back(operatorTable(node));
    }
    use(graph.results);
    Offset only = table({{kName, text(name)},
                         {block::kOperators, list(parts.operators)},
                         {block::kTensors, list(parts.tensors)},
                         {block::kInputs, texts(namesFor(graph.arguments))},
                         {block::kOutputs, texts(namesFor(graph.results))},
                         {block::kShapes, list(parts.shapes)}});
    regions.push_back(
        table({{kName, text(name)}, {region::kBlocks, list({only})}}));
  }

  const Program &program;
  std::vector<const Node *> definedBy;
  flatbuffers::FlatBufferBuilder out;
  std::vector<Offset> regions;
  unsigned regionCount = 0;
};

} // namespace

llvm::Expected<std::string> toTosaFile(const Program &program) {
  try {
    return Writer(program).write();
  } catch (const Inexpressible &what) {
    return llvm::createStringError("a .tosa file cannot hold " +
                                   llvm::Twine(what.what()));
  }
}

} // namespace tosafuzz
