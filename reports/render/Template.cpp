#include "reports/render/Template.h"

#include "support/Quoting.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/Mustache.h"

namespace tosafuzz {
namespace {

struct TemplateFile {
  llvm::StringLiteral name;
  llvm::StringLiteral text;
};

constexpr TemplateFile kFiles[] = {
#include "Templates.inc"
};

/// One way to show a string: `{{name:code}}` has the suffix ":code".
struct Form {
  llvm::StringLiteral suffix;
  std::string (*escape)(llvm::StringRef);
};

std::string unchanged(llvm::StringRef text) { return text.str(); }
std::string blockText(llvm::StringRef text) { return printable(text.rtrim()); }

/// The first form is that of a plain `{{name}}`.
llvm::ArrayRef<Form> formsFor(llvm::StringRef name) {
  static constexpr Form kMarkup[] = {{"", markupText}};
  static constexpr Form kMarkdown[] = {{"", markdownText},
                                       {":code", markdownCode},
                                       {":fence", markdownFence},
                                       {":raw", blockText}};
  static constexpr Form kShell[] = {
      {"", shellWord}, {":comment", oneLine}, {":raw", unchanged}};
  if (name.ends_with(".md"))
    return kMarkdown;
  if (name.ends_with(".sh") || name.ends_with(".mlir"))
    return kShell;
  return kMarkup;
}

TemplateData escaped(const TemplateData &data, llvm::ArrayRef<Form> forms) {
  if (data.is_string()) {
    const auto &text = data.get_ref<const std::string &>();
    return text.empty() ? TemplateData() : TemplateData(forms[0].escape(text));
  }
  if (data.is_primitive())
    return data;
  TemplateData result(data.type());
  for (const auto &[key, item] : data.items()) {
    if (data.is_array())
      result.push_back(escaped(item, forms));
    else if (!item.is_string())
      result[key] = escaped(item, forms);
    else
      for (const Form &form : forms)
        result[key + form.suffix.str()] = escaped(item, form);
  }
  return result;
}

} // namespace

std::string renderTemplate(llvm::StringRef name, const TemplateData &data) {
  const TemplateFile *file =
      std::ranges::find(kFiles, name, &TemplateFile::name);
  if (file == std::end(kFiles))
    llvm::reportFatalInternalError("there is no template " + name);
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::mustache::MustacheContext context(allocator, saver);
  llvm::mustache::Template parsed(file->text, context);
  // The data is escaped already.
  parsed.overrideEscapeCharacters(llvm::DenseMap<char, std::string>());
  // A partial goes by its file's stem, since Mustache ends a name at a dot.
  for (const TemplateFile &other : kFiles)
    if (std::string stem = other.name.split('.').first.str();
        file->text.contains("{{>" + stem + "}}"))
      parsed.registerPartial(stem, other.text.str());

  // LLVM's Mustache takes only LLVM's own JSON type, and only valid UTF-8.
  std::string json =
      escaped(data, formsFor(name))
          .dump(-1, ' ', false, TemplateData::error_handler_t::replace);
  std::string text;
  llvm::raw_string_ostream stream(text);
  parsed.render(llvm::cantFail(llvm::json::parse(json)), stream);
  return text;
}

} // namespace tosafuzz
