// A lowered function takes each tensor as the fields of a memref descriptor,
// {allocated, aligned, offset, sizes, strides}, or as {rank, pointer to that}
// if it is unranked, and returns descriptors.

#include "reports/repro/Driver.h"

#include "oracles/Retyping.h"
#include "reports/render/Describe.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;

namespace tosafuzz {
namespace {

/// An SSA value and its type.
struct Value {
  std::string name;
  std::string type;
};

constexpr const char *kPointer = "!llvm.ptr";

std::string descriptorType(const Type &type) {
  if (!type.ranked)
    return "!llvm.struct<(i64, ptr)>";
  if (type.shape.empty())
    return "!llvm.struct<(ptr, ptr, i64)>";
  return formatv("!llvm.struct<(ptr, ptr, i64, array<{0} x i64>, "
                 "array<{0} x i64>)>",
                 type.shape.size());
}

std::string bitsType(Element element) {
  return "i" + std::to_string(bitWidth(element));
}

/// A literal of `bitsType`.
std::string bitsOf(const Tensor &tensor, int64_t index) {
  if (!isFloat(tensor.element()))
    return std::to_string(tensor.intAt(index));
  llvm::APFloat value(tensor.floatAt(index));
  bool inexact = false;
  value.convert(semanticsOf(tensor.element()),
                llvm::APFloat::rmNearestTiesToEven, &inexact);
  return "0x" + llvm::utohexstr(value.bitcastToAPInt().getZExtValue());
}

/// Integers that are in the order of the doubles, with -0 below 0 and NaNs
/// outside the infinities.
int64_t orderOf(double value) {
  auto bits = std::bit_cast<int64_t>(value);
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

/// The allowed integers, or the orderOf the allowed floats.
std::vector<IntRange> rangesOf(const Allowed &allowed, int64_t index) {
  if (!isFloat(allowed.element()))
    return {allowed.rangeAt(index)};
  FloatSet set = allowed.setAt(index)
                     .rounded(formatOf(allowed.element()))
                     .withEitherZero();
  std::vector<IntRange> ranges;
  auto add = [&](double low, double high) {
    ranges.push_back({orderOf(low), orderOf(high)});
  };
  if (set.hasInterval())
    add(set.low, set.high);
  if (set.may(FloatSet::Zeros))
    add(-0.0, 0.0);
  if (set.may(FloatSet::MinusInfinity))
    add(-kInfinity, -kInfinity);
  if (set.may(FloatSet::PlusInfinity))
    add(kInfinity, kInfinity);
  if (set.may(FloatSet::NaN))
    ranges.insert(ranges.end(), {{INT64_MIN, orderOf(-kInfinity) - 1},
                                 {orderOf(kInfinity) + 1, INT64_MAX}});
  return ranges;
}

/// Passes that change the types of arguments change those of results alike.
std::vector<Tensor> retypedResults(Case testCase,
                                   llvm::ArrayRef<Allowed> results) {
  testCase.program.body.arguments = testCase.program.body.results;
  testCase.inputs.clear();
  for (const Allowed &result : results)
    testCase.inputs.push_back(result.representative());
  return retypedInputs(testCase);
}

class DriverWriter {
public:
  std::string write(const Case &testCase, llvm::ArrayRef<Allowed> allowed,
                    llvm::ArrayRef<WrongResult> checked) {
    const Program &program = testCase.program;
    std::vector<Value> arguments;
    for (auto [id, input] :
         llvm::zip(program.body.arguments, retypedInputs(testCase)))
      llvm::append_range(arguments, pass(input, program.types[id]));
    std::vector<std::string> types;
    for (ValueId id : program.body.results)
      types.push_back(descriptorType(program.types[id]));
    bool packed = types.size() > 1;
    std::string type =
        packed ? "!llvm.struct<(" + llvm::join(types, ", ") + ")>" : types[0];
    Value results = emit(type, "call " + call("@main", arguments, type));
    std::vector<Tensor> stored = retypedResults(testCase, allowed);
    for (const WrongResult &wrong : checked) {
      size_t position = wrong.result;
      Type declared = program.types[program.body.results[position]];
      declared.element = stored[position].element();
      checkResult(
          packed ? field(results, std::to_string(position), types[position])
                 : results,
          declared, allowed[position], wrong);
    }
    body += "  llvm.br ^end\n^end:\n";
    print({text("checked\n")});
    return globals + "llvm.func @printf(!llvm.ptr, ...) -> i32\n" +
           "llvm.func @check() {\n" + body + "  llvm.return\n}\n";
  }

private:
  Value emit(const std::string &type, const std::string &operation) {
    Value value{"%" + std::to_string(count++), type};
    body += "  " + value.name + " = llvm." + operation + "\n";
    return value;
  }

  Value constant(int64_t number, const std::string &type = "i64") {
    return emit(type, formatv("mlir.constant({0} : {1}) : {1}", number, type));
  }

  Value binary(llvm::StringRef name, const Value &a, const Value &b) {
    return emit(name.starts_with("icmp") ? "i1" : a.type,
                formatv("{0} {1}, {2} : {3}", name, a.name, b.name, a.type));
  }

  Value compare(llvm::StringRef predicate, const Value &a, int64_t b) {
    return binary("icmp \"" + predicate.str() + "\"", a, constant(b, a.type));
  }

  Value convert(llvm::StringRef name, const Value &from,
                const std::string &to) {
    if (from.type == to)
      return from;
    return emit(
        to, formatv("{0} {1} : {2} to {3}", name, from.name, from.type, to));
  }

  Value select(const Value &condition, const Value &a, const Value &b) {
    return emit(a.type, formatv("select {0}, {1}, {2} : i1, {3}",
                                condition.name, a.name, b.name, a.type));
  }

  Value field(const Value &from, const std::string &position,
              const std::string &type = "i64") {
    return emit(type, formatv("extractvalue {0}[{1}] : {2}", from.name,
                              position, from.type));
  }

  Value load(const Value &address, const std::string &type) {
    return emit(type,
                formatv("load {0} : !llvm.ptr -> {1}", address.name, type));
  }

  void store(const Value &value, const Value &base, size_t word) {
    Value address = emit(
        kPointer, formatv("getelementptr {0}[{1}] : (!llvm.ptr) -> !llvm.ptr, "
                          "i64",
                          base.name, word));
    body += formatv("  llvm.store {0}, {1} : {2}, !llvm.ptr\n", value.name,
                    address.name, value.type);
  }

  static std::string call(llvm::StringRef callee, llvm::ArrayRef<Value> values,
                          llvm::StringRef result, llvm::StringRef extra = "") {
    auto list = [&](std::string Value::*part) {
      return llvm::join(llvm::map_range(values, std::mem_fn(part)), ", ");
    };
    return formatv("{0}({1}){2} : ({3}) -> {4}", callee, list(&Value::name),
                   extra, list(&Value::type), result);
  }

  Value global(const std::string &definition) {
    std::string name = "@data" + std::to_string(count);
    globals += "llvm.mlir.global internal " + name + definition + "\n";
    return emit(kPointer, "mlir.addressof " + name + " : !llvm.ptr");
  }

  Value text(llvm::StringRef contents) {
    std::string escaped;
    llvm::raw_string_ostream stream(escaped);
    llvm::printEscapedString(contents, stream);
    return global("(\"" + escaped + "\\00\")");
  }

  void print(llvm::ArrayRef<Value> values) {
    emit("i32", "call " + call("@printf", values, "i32",
                               " vararg(!llvm.func<i32 (ptr, ...)>)"));
  }

  void report(const Value &ok, const std::string &format,
              std::vector<Value> values) {
    values.insert(values.begin(), {text("%s " + format + "\n"),
                                   select(ok, text("ok   "), text("WRONG"))});
    print(values);
  }

  /// Skips the remaining checks unless `ok`.
  void require(const Value &ok) {
    body += formatv("  llvm.cond_br {0}, ^bb{1}, ^end\n^bb{1}:\n", ok.name,
                    count++);
  }

  std::vector<Value> pass(const Tensor &input, const Type &type) {
    std::vector<std::string> bits;
    for (int64_t index = 0; index < std::ssize(input.words()); ++index)
      bits.push_back(bitsOf(input, index));
    globals += "// Input: " + toString(input) + "\n";
    Value data = global(
        formatv("(dense<{0}> : tensor<{1}x{2}>) {{alignment = 64 : i64} : "
                "!llvm.array<{1} x {2}>",
                input.isSplat() ? bits[0] : "[" + llvm::join(bits, ", ") + "]",
                input.size(), bitsType(input.element())));
    std::vector<Value> fields = {data, data, constant(0)};
    llvm::ArrayRef<int64_t> shape = input.shape();
    for (int64_t size : shape)
      fields.push_back(constant(size));
    for (size_t axis = 0; axis < shape.size(); ++axis)
      fields.push_back(constant(elementCount(shape.drop_front(axis + 1))));
    if (type.ranked)
      return fields;
    Value descriptor =
        emit(kPointer, formatv("alloca {0} x i64 : (i64) -> !llvm.ptr",
                               constant(std::ssize(fields)).name));
    for (auto [word, value] : llvm::enumerate(fields))
      store(value, descriptor, word);
    return {constant(std::ssize(shape)), descriptor};
  }

  /// Exactly, and with nothing that needs a pass or a library for fp8.
  Value toDouble(const Value &bits, Element element) {
    if (bitWidth(element) > 8)
      return convert("fpext", convert("bitcast", bits, nameOf(element).str()),
                     "f64");
    Value wide = convert("zext", bits, "i16");
    auto shifted = [&](int64_t mask, int64_t by) {
      return binary("shl", binary("and", wide, constant(mask, "i16")),
                    constant(by, "i16"));
    };
    if (element == Element::F8E5M2)
      return toDouble(shifted(0xFF, 8), Element::F16);
    // The fields of an f8E4M3FN, put in an f16's, give 1/256 of its value.
    Value magnitude = shifted(0x7F, 7);
    Value half =
        select(compare("eq", magnitude, 0x7F << 7), constant(0x7E00, "i16"),
               binary("or", magnitude, shifted(0x80, 8)));
    return binary("fmul", toDouble(half, Element::F16),
                  emit("f64", "mlir.constant(256.0 : f64) : f64"));
  }

  void checkElement(const Value &address, Element element,
                    const Allowed &allowed, int64_t index,
                    const std::string &name) {
    Value actual = load(address, bitsType(element));
    Value key;
    if (isFloat(element)) {
      actual = toDouble(actual, element);
      Value bits = convert("bitcast", actual, "i64");
      key = select(compare("slt", bits, 0),
                   binary("xor", bits, constant(INT64_MAX)), bits);
    } else {
      key = actual = convert(minOf(allowed.element()) < 0 ? "sext" : "zext",
                             actual, "i64");
    }
    Value ok = constant(0, "i1");
    for (IntRange range : rangesOf(allowed, index))
      ok = binary("or", ok,
                  binary("and", compare("sge", key, range.low),
                         compare("sle", key, range.high)));
    llvm::StringRef format = !isFloat(element)         ? "%lld"
                             : element == Element::F64 ? "%.17g"
                                                       : "%.9g";
    report(ok,
           formatv("{0} is {1}; allowed: {2}", name, format,
                   allowed.describe(index)),
           {actual});
  }

  void checkResult(Value descriptor, const Type &declared,
                   const Allowed &allowed, const WrongResult &wrong) {
    const Shape &shape = allowed.shape();
    std::string name = "result " + std::to_string(wrong.result);
    if (!declared.ranked) {
      Value rank = field(descriptor, "0");
      Value ok = compare("eq", rank, std::ssize(shape));
      report(ok, formatv("{0} has rank %lld; allowed: {1}", name, shape.size()),
             {rank});
      require(ok);
      descriptor = load(field(descriptor, "1", kPointer),
                        descriptorType({declared.element, shape}));
    }
    if (!shape.empty()) {
      std::vector<Value> sizes;
      Value ok = constant(1, "i1");
      for (auto [axis, size] : llvm::enumerate(shape)) {
        sizes.push_back(field(descriptor, formatv("3, {0}", axis)));
        ok = binary("and", ok, compare("eq", sizes.back(), size));
      }
      report(
          ok,
          formatv("{0} has shape [{1}]; allowed: {2}", name,
                  llvm::join(std::vector<llvm::StringRef>(shape.size(), "%lld"),
                             ", "),
                  bracketed(shape)),
          sizes);
      require(ok);
    }
    for (const WrongElement &element : wrong.elements) {
      Shape coordinates = coordinatesOf(element.index, shape);
      std::string where = name + " " + bracketed(coordinates);
      body += "  // " + where + "\n";
      Value offset = field(descriptor, "2");
      for (auto [axis, coordinate] : llvm::enumerate(coordinates))
        if (coordinate != 0)
          offset = binary("add", offset,
                          binary("mul", constant(coordinate),
                                 field(descriptor, formatv("4, {0}", axis))));
      Value address =
          emit(kPointer, formatv("getelementptr {0}[{1}] : (!llvm.ptr, i64) -> "
                                 "!llvm.ptr, {2}",
                                 field(descriptor, "1", kPointer).name,
                                 offset.name, bitsType(declared.element)));
      checkElement(address, declared.element, allowed, element.index, where);
    }
  }

  std::string globals;
  std::string body;
  unsigned count = 0;
};

} // namespace

std::string makeDriver(const Case &testCase,
                       llvm::ArrayRef<WrongResult> wrong) {
  constexpr int64_t kMaxElements = 16;
  // What any reading of the specification allows is not held against anyone.
  Evaluation reference =
      evaluate(testCase.program, testCase.inputs, {.lenient = true});
  if (reference.stop)
    reference = evaluate(testCase.program, testCase.inputs);
  if (reference.stop || reference.results.empty())
    return "";
  std::vector<WrongResult> checked = wrong;
  if (checked.empty())
    for (auto [position, allowed] : llvm::enumerate(reference.results)) {
      checked.push_back({position});
      for (int64_t i = 0; i < std::min(allowed.size(), kMaxElements); ++i)
        checked.back().elements.push_back({i});
    }
  return DriverWriter().write(testCase, reference.results, checked);
}

} // namespace tosafuzz
