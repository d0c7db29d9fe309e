#include "compiler/mlir/NewOperators.h"

#include "tosa/spec/Operators.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;

namespace {

/// MLIR calls the static members, as it does those of a generated class.
template <tosafuzz::Op kOp>
class BareOp : public Op<BareOp<kOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(BareOp)
  using Op<BareOp>::Op;

  /// All of its attributes.
  struct Properties {
    DictionaryAttr entries;
    bool operator==(const Properties &) const = default;
  };

  static StringRef getOperationName() {
    static const std::string kName = "tosa." + nameOf(kOp).str();
    return kName;
  }
  static ArrayRef<StringRef> getAttributeNames() {
    static const auto kNames = llvm::map_to_vector(
        infoOf(kOp).attrs, [](tosafuzz::Attr key) { return nameOf(key); });
    return kNames;
  }

  static LogicalResult
  setPropertiesFromAttr(Properties &properties, Attribute given,
                        function_ref<InFlightDiagnostic()>) {
    properties.entries = dyn_cast<DictionaryAttr>(given);
    return success(static_cast<bool>(properties.entries));
  }
  static Attribute getPropertiesAsAttr(MLIRContext *,
                                       const Properties &properties) {
    return properties.entries;
  }
  static llvm::hash_code computePropertiesHash(const Properties &properties) {
    return hash_value(properties.entries);
  }
  static std::optional<Attribute>
  getInherentAttr(MLIRContext *, const Properties &properties, StringRef name) {
    if (!llvm::is_contained(getAttributeNames(), name))
      return std::nullopt;
    return properties.entries ? properties.entries.get(name) : Attribute();
  }
  static void setInherentAttr(Properties &properties, StringRef name,
                              Attribute value) {
    if (!value)
      return;
    NamedAttrList entries(properties.entries);
    entries.set(name, value);
    properties.entries = entries.getDictionary(value.getContext());
  }
  static void populateInherentAttrs(MLIRContext *, const Properties &properties,
                                    NamedAttrList &all) {
    if (properties.entries)
      all.append(properties.entries.getValue());
  }
  static LogicalResult verifyInherentAttrs(OperationName, NamedAttrList &,
                                           function_ref<InFlightDiagnostic()>) {
    return success();
  }
};

template <tosafuzz::Op... kOps>
void addBareOps(Dialect &dialect) {
  (RegisteredOperationName::insert<BareOp<kOps>>(dialect), ...);
}

} // namespace

void tosafuzz::registerNewOperators(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, tosa::TosaDialect *dialect) {
    using enum tosafuzz::Op;
    addBareOps<AssertEqualShape, AvgPool2DAdaptive, MatMulT, MaxPool2DAdaptive,
               RowGather>(*dialect);
  });
}
