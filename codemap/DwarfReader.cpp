// The only file that sees LLVM's DWARF library. That library keeps line sequences apart, which
// matters once the linker has dropped or folded functions, and it reads packages and zstd.
#include "codemap/DwarfReader.h"

#include "codemap/DebugFile.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace weft::codemap {
namespace {

using namespace llvm;
using namespace llvm::dwarf;

// Entries refer to each other two or three deep; more than this is a cycle.
constexpr int MaxReferences = 16;
// Far past what compilers make. It bounds the recursion of whoever walks the regions.
constexpr std::uint32_t MaxInlineDepth = 2000;

struct FileTable {
  DWARFDebugLine::Prologue prologue;
  const char *folder = nullptr;
  std::vector<const char *> paths; // by file number; null until asked for
};

// A DWARF 5 line table says in which forms it lists folders and files. LLVM trusts that, and
// crashes on a form that does not exist.
bool hasKnownForms(const DWARFDataExtractor &data, std::uint64_t offset) {
  const DwarfFormat format = data.getInitialLength(&offset).second;
  const FormParams parameters{data.getU16(&offset), data.getAddressSize(), format};
  if (parameters.Version < 5)
    return true;
  // Past two sizes, the header's length and five parameters come the opcodes' lengths.
  offset += 2 + parameters.getDwarfOffsetByteSize() + 5;
  const std::uint8_t opcodeBase = data.getU8(&offset);
  offset += std::max(opcodeBase - 1, 0);
  for (int list = 0; list < 2; ++list) {
    SmallVector<Form> forms(data.getU8(&offset));
    for (Form &form : forms) {
      data.getULEB128(&offset);
      form = static_cast<Form>(data.getULEB128(&offset));
      if (!is_contained({DW_FORM_string, DW_FORM_line_strp, DW_FORM_strp, DW_FORM_udata,
                         DW_FORM_data1, DW_FORM_data2, DW_FORM_data4, DW_FORM_data8, DW_FORM_data16,
                         DW_FORM_block, DW_FORM_strx, DW_FORM_strx1, DW_FORM_strx2, DW_FORM_strx3,
                         DW_FORM_strx4},
                        form))
        return false;
    }
    const std::uint64_t entries = data.getULEB128(&offset);
    if (entries > data.size())
      return false;
    for (std::uint64_t entry = 0; entry < entries; ++entry)
      for (const Form form : forms)
        DWARFFormValue::skipValue(form, data, &offset, parameters);
  }
  return data.isValidOffset(offset - 1);
}

class Reader final : public DwarfReader {
public:
  Reader(const ElfFile &binary, const ElfFile &dwarf, Functions &functions, Problems &problems)
      : binary_(binary), dwarf_(dwarf), functions_(functions), problems_(problems) {
    context_ = DWARFContext::create(dwarf.object(), DWARFContext::ProcessDebugRelocations::Ignore,
                                    nullptr, packagePath(), onError_, onError_);
    sharedFile_ = findSharedFile(dwarf, problems);
    if (sharedFile_)
      shared_ =
          DWARFContext::create(sharedFile_->object(), DWARFContext::ProcessDebugRelocations::Ignore,
                               nullptr, "", onError_, onError_);
    if (context_->getNumCompileUnits() == 0)
      damaged("no compilation unit can be read");
  }

  Reader(const Reader &) = delete;
  Reader &operator=(const Reader &) = delete;

  std::uint32_t unitCount() override { return context_->getNumCompileUnits(); }

  std::vector<Piece> unitPieces() override {
    std::vector<Piece> pieces;
    for (std::uint32_t index = 0; index < unitCount(); ++index)
      if (const DWARFDie root = context_->getUnitAtIndex(index)->getUnitDIE())
        addPieces(root, index, pieces);
      else
        damaged("a compilation unit has no entries");
    return pieces;
  }

  UnitCode read(std::uint32_t index) override {
    DWARFUnit &unit = *context_->getUnitAtIndex(index);
    UnitCode code;
    readCopies(withEntries(unit), code);
    code.lines = readLines(unit);
    return code;
  }

private:
  void damaged(const std::string &detail) {
    problems_.addFault(dwarf_.path() + " has damaged DWARF (" + StringRef(detail).trim().str() +
                       "); build it again");
  }

  std::string packagePath() const {
    SmallString<256> path;
    if (sys::fs::real_path(binary_.path(), path) || !sys::fs::exists(path + ".dwp"))
      path = dwarf_.path();
    return (path + ".dwp").str();
  }

  // The unit itself, or its other half in a .dwo file or a package.
  DWARFUnit &withEntries(DWARFUnit &unit) {
    const StringRef name =
        toStringRef(unit.getUnitDIE().find({DW_AT_dwo_name, DW_AT_GNU_dwo_name}));
    if (name.empty())
      return unit;
    SmallString<256> beside = sys::path::parent_path(binary_.path());
    sys::path::append(beside, sys::path::filename(name));
    DWARFUnit *split = unit.getNonSkeletonUnitDIE(true, beside).getDwarfUnit();
    if (split && split != &unit) {
      skeletons_[split] = &unit;
      return *split;
    }
    SmallString<256> recorded(sys::path::is_relative(name) ? StringRef(unit.getCompilationDir())
                                                           : "");
    sys::path::append(recorded, name);
    for (const std::string &path : {packagePath(), recorded.str().str(), beside.str().str()})
      if (sys::fs::exists(path))
        problems_.addFault(path + " is damaged, or the split DWARF of another build than " +
                           binary_.path() + "; build them again together");
    problems_.addFault("cannot find " + recorded.str().str() + ", the split DWARF of " +
                       binary_.path() + "; put it, or a .dwp package, beside the binary");
    return unit;
  }

  // Linkers leave the entries of dropped code in place, with an address such as 0 or -1.
  bool addPieces(DWARFDie entry, std::uint32_t owner, std::vector<Piece> &pieces) {
    auto ranges = entry.getAddressRanges();
    if (!ranges) {
      onError_(ranges.takeError());
      return false;
    }
    const std::size_t before = pieces.size();
    for (const DWARFAddressRange &range : *ranges)
      if (range.LowPC < range.HighPC && holding(binary_.code(), range.LowPC))
        pieces.push_back({{range.LowPC, range.HighPC}, owner});
    return pieces.size() != before;
  }

  void readCopies(DWARFUnit &unit, UnitCode &code) {
    if (Error error = unit.tryExtractDIEsIfNeeded(/*CUDieOnly=*/false))
      return onError_(std::move(error));
    const std::uint32_t count = unit.getNumDIEs();
    std::vector<std::uint32_t> enclosingCopy(count, Copy::NoParent);
    for (std::uint32_t index = 1; index < count; ++index) {
      const DWARFDie entry = unit.getDIEAtIndex(index);
      const Tag tag = entry.getTag();
      const std::uint32_t parent =
          tag == DW_TAG_subprogram
              ? Copy::NoParent
              : enclosingCopy[entry.getDebugInfoEntry()->getParentIdx().value_or(0)];
      if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
        enclosingCopy[index] = parent;
      else if (tag == DW_TAG_subprogram || parent != Copy::NoParent)
        enclosingCopy[index] = addCopy(entry, parent, code);
    }
    if (!isComplete(unit))
      damaged("the entries of the unit at 0x" + utohexstr(unit.getOffset(), true) + " break off");
  }

  // Whether the list of the root's children was closed, by the unit's last bytes but for padding.
  static bool isComplete(DWARFUnit &unit) {
    const std::uint32_t count = unit.getNumDIEs();
    if (count == 0 || !unit.getDIEAtIndex(0).hasChildren())
      return count != 0;
    const DWARFDie last = unit.getDIEAtIndex(count - 1);
    const StringRef rest =
        unit.getInfoSection().Data.slice(last.getOffset(), unit.getNextUnitOffset());
    return last.isNULL() && last.getDebugInfoEntry()->getParentIdx() == 0U &&
           rest.find_first_not_of('\0') == StringRef::npos;
  }

  std::uint32_t addCopy(DWARFDie entry, std::uint32_t parent, UnitCode &code) {
    const auto index = static_cast<std::uint32_t>(code.copies.size());
    const std::uint32_t depth = parent == Copy::NoParent ? 0 : code.copies[parent].depth + 1;
    if (depth > MaxInlineDepth) {
      problems_.addFault(dwarf_.path() + " has inlined copies more than " + utostr(MaxInlineDepth) +
                         " deep; their code is given to the function at that depth");
      return Copy::NoParent;
    }
    if (!addPieces(entry, index, code.pieces))
      return Copy::NoParent;
    SourceLine call;
    if (depth != 0)
      call = {fileOf(entry, DW_AT_call_file), numberOf(entry, DW_AT_call_line),
              numberOf(entry, DW_AT_call_column)};
    code.copies.push_back({functionOf(entry), parent, depth, call});
    return index;
  }

  static std::uint32_t numberOf(DWARFDie entry, dwarf::Attribute attribute) {
    return static_cast<std::uint32_t>(toUnsigned(entry.find(attribute), 0));
  }

  const char *textOf(const std::optional<DWARFFormValue> &value) {
    if (!value)
      return "";
    if (value->getForm() == DW_FORM_GNU_strp_alt && shared_) {
      std::uint64_t offset = value->getRawUValue();
      const char *text = shared_->getStringExtractor().getCStr(&offset);
      return text ? text : "";
    }
    Expected<const char *> text = value->getAsCString();
    if (text)
      return *text;
    onError_(text.takeError());
    return "";
  }

  DWARFDie referenced(DWARFDie entry, dwarf::Attribute attribute) {
    const auto value = entry.find(attribute);
    if (!value)
      return {};
    const DWARFDie target = value->getForm() == DW_FORM_GNU_ref_alt && shared_
                                ? shared_->getDIEForOffset(value->getRawUValue())
                                : entry.getAttributeValueAsReferencedDie(*value);
    if (!target)
      damaged("the entry at 0x" + utohexstr(entry.getOffset(), true) + " refers to no entry");
    return target;
  }

  const Function *functionOf(DWARFDie entry) {
    if (const DWARFDie origin = referenced(entry, DW_AT_abstract_origin);
        origin && !entry.find(DW_AT_linkage_name))
      entry = origin;
    const Function *&function = known_[{entry.getDwarfUnit(), entry.getOffset()}];
    if (!function)
      function = functions_.intern(declarationOf(entry));
    return function;
  }

  // A definition repeats only what differs from the declaration that it refers to.
  Declaration declarationOf(DWARFDie entry) {
    Declaration declaration;
    DWARFDie last;
    for (int step = 0; entry && step < MaxReferences; ++step) {
      if (declaration.symbol.empty())
        declaration.symbol = textOf(entry.find({DW_AT_linkage_name, DW_AT_MIPS_linkage_name}));
      if (declaration.name.empty())
        declaration.name = textOf(entry.find(DW_AT_name));
      if (!*declaration.source.file)
        declaration.source.file = fileOf(entry, DW_AT_decl_file);
      if (declaration.source.line == 0)
        declaration.source.line = numberOf(entry, DW_AT_decl_line);
      last = entry;
      entry = referenced(last, DW_AT_abstract_origin);
      if (!entry)
        entry = referenced(last, DW_AT_specification);
    }
    if (declaration.symbol.empty())
      declaration.symbol = declaration.name.empty() ? UnnamedSymbol : declaration.name;
    if (isMangled(declaration.symbol)) {
      declaration.name.clear();
      findInlineNamespaces(last, declaration);
    } else if (!declaration.name.empty()) {
      qualify(last, declaration);
    }
    return declaration;
  }

  void findInlineNamespaces(DWARFDie entry, Declaration &declaration) {
    for (DWARFDie scope = entry.getParent(); scope; scope = scope.getParent())
      if (scope.getTag() == DW_TAG_namespace && scope.find(DW_AT_export_symbols))
        if (const char *name = textOf(scope.find(DW_AT_name)); *name)
          declaration.inlineNamespaces.emplace_back(name);
  }

  // GCC gives no symbol for a function with internal linkage, so its scopes must name it.
  void qualify(DWARFDie entry, Declaration &declaration) {
    SmallVector<DWARFDie> scopes;
    for (DWARFDie scope = entry.getParent(); scope; scope = scope.getParent())
      scopes.push_back(scope);
    std::string scopeName;
    for (const DWARFDie scope : reverse(scopes)) {
      const Tag tag = scope.getTag();
      const bool isClass =
          tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
      if (!isClass && tag != DW_TAG_namespace && tag != DW_TAG_subprogram)
        continue;
      const StringRef name = textOf(scope.findRecursively(DW_AT_name));
      if (!isClass && (name.empty() || scope.find(DW_AT_export_symbols)))
        continue;
      scopeName += (scopeName.empty() ? "" : "::") + (name.empty() ? "{unnamed}" : name.str());
      declaration.className = isClass ? scopeName : "";
      if (tag == DW_TAG_namespace)
        declaration.namespaceName = scopeName;
    }
    if (!scopeName.empty())
      declaration.name = scopeName + "::" + declaration.name;
  }

  static DWARFDataExtractor lineSection(const DWARFUnit &unit) {
    return {unit.getContext().getDWARFObj(), unit.getLineSection(), unit.isLittleEndian(),
            unit.getAddressByteSize()};
  }

  std::optional<std::uint64_t> lineTableOffset(DWARFUnit &unit) {
    const auto offset = toSectionOffset(unit.getUnitDIE().find(DW_AT_stmt_list));
    if (!offset || unit.isDWOUnit())
      return std::nullopt;
    if (hasKnownForms(lineSection(unit), *offset))
      return offset;
    damaged("the line table at 0x" + utohexstr(*offset, true) + " has a bad header");
    return std::nullopt;
  }

  // A split unit's file numbers are its skeleton's.
  FileTable &filesOf(DWARFUnit *unit) {
    if (DWARFUnit *skeleton = skeletons_.lookup(unit))
      unit = skeleton;
    std::unique_ptr<FileTable> &files = fileTables_[unit];
    if (files)
      return *files;
    files = std::make_unique<FileTable>();
    files->folder = textOf(unit->getUnitDIE().find(DW_AT_comp_dir));
    if (auto offset = lineTableOffset(*unit); offset) {
      if (Error error = files->prologue.parse(lineSection(*unit), &*offset, onError_,
                                              unit->getContext(), unit))
        onError_(std::move(error));
      else
        files->paths.resize(files->prologue.FileNames.size() + 1);
    }
    return *files;
  }

  const char *fileOf(DWARFDie entry, dwarf::Attribute attribute) {
    const auto number = toUnsigned(entry.find(attribute));
    return number ? pathOf(filesOf(entry.getDwarfUnit()), *number) : SourceLine::NoFile;
  }

  const char *pathOf(FileTable &files, std::uint64_t number) {
    if (number >= files.paths.size())
      return SourceLine::NoFile;
    if (!files.paths[number]) {
      std::string path;
      const bool found = files.prologue.getFileNameByIndex(
          number, files.folder, DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path);
      files.paths[number] = found && !path.empty() ? tidyPath(path) : SourceLine::NoFile;
    }
    return files.paths[number];
  }

  // Compilers reach system headers through ".." after symbolic links, so ask the file system.
  const char *tidyPath(StringRef path) {
    const char *&known = tidyPaths_[path];
    if (known)
      return known;
    SmallString<256> tidy;
    if (!path.starts_with("/") || !path.contains("/../") || sys::fs::real_path(path, tidy)) {
      tidy = path;
      sys::path::remove_dots(tidy, /*remove_dot_dot=*/true);
    }
    return known = paths_.insert(tidy).first->getKeyData();
  }

  std::vector<LineRow> readLines(DWARFUnit &unit) {
    auto offset = lineTableOffset(unit);
    if (!offset)
      return {};
    DWARFDebugLine::LineTable table;
    DWARFDataExtractor data = lineSection(unit);
    if (Error error = table.parse(data, &*offset, *context_, &unit, onError_))
      onError_(std::move(error));

    FileTable &files = filesOf(&unit);
    std::vector<LineRow> lines;
    lines.reserve(table.Rows.size());
    // Sequences come sorted by their ends. Where folded functions overlap, the first one holds.
    std::uint64_t done = 0;
    for (const DWARFDebugLine::Sequence &sequence : table.Sequences) {
      if (sequence.HighPC <= done || !holding(binary_.code(), sequence.LowPC))
        continue;
      for (unsigned index = sequence.FirstRowIndex; index < sequence.LastRowIndex; ++index) {
        const DWARFDebugLine::Row &row = table.Rows[index];
        done = std::clamp(row.Address.Address, done, sequence.HighPC);
        if (!lines.empty() && lines.back().address == done)
          lines.pop_back();
        lines.push_back({done, row.EndSequence
                                   ? SourceLine{}
                                   : SourceLine{pathOf(files, row.File), row.Line, row.Column}});
      }
    }
    return lines;
  }

  const ElfFile &binary_;
  const ElfFile &dwarf_;
  Functions &functions_;
  Problems &problems_;
  const std::function<void(Error)> onError_ = [this](Error error) {
    damaged(toString(std::move(error)));
  };
  std::unique_ptr<DWARFContext> context_;
  std::unique_ptr<ElfFile> sharedFile_;
  std::unique_ptr<DWARFContext> shared_;
  DenseMap<DWARFUnit *, DWARFUnit *> skeletons_;
  DenseMap<DWARFUnit *, std::unique_ptr<FileTable>> fileTables_;
  DenseMap<std::pair<DWARFUnit *, std::uint64_t>, const Function *> known_;
  StringMap<const char *> tidyPaths_;
  StringSet<> paths_;
};

} // namespace

std::unique_ptr<DwarfReader> DwarfReader::open(const ElfFile &binary, const ElfFile &dwarf,
                                               Functions &functions, Problems &problems) {
  return std::make_unique<Reader>(binary, dwarf, functions, problems);
}

} // namespace weft::codemap
