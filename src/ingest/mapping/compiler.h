#pragma once

#include <map>
#include <string>
#include <vector>

#include "ingest/definition/source_definition.h"
#include "ingest/mapping/column.h"
#include "ingest/mapping/program.h"

namespace tarn::ingest {

/// Turns a definition's values into a program's steps. Equal work is compiled once.
class Compiler {
 public:
  /// `fields` and `columns` are what `$NAME` can name.
  Compiler(const SourceDefinition& source, const std::vector<NamedValue>& fields,
           const std::vector<NamedValue>& columns, Program& program);

  /// Compiles one of the columns, and adds it to the struct `root` at its dotted path.
  void AddColumn(const NamedValue& column, Column& root);
  /// Compiles the entries of `fields` that no column uses, so that their mistakes show too.
  void CheckFields();
  /// A step that is not NULL where every test passes.
  const Step& Test(const std::vector<FieldTest>& tests, int line);

 private:
  Column CompileList(const ValueSpec& spec);
  Column CompileEach(const ValueSpec& spec);
  Column CompileItems(const ValueSpec& spec);
  void Place(Column column, const NamedValue& named, Column& root) const;

  const Step& Compile(const ValueSpec& spec, std::optional<ValueType> inherited);
  const Step& Origin(const ValueSpec& spec, std::optional<ValueType> type);
  const Step& Reshape(const Step& origin, const ValueSpec& spec);
  const Step& Cut(const Step& in, const ValueSpec& spec);
  const Step& Lookup(const Step& in, const ValueSpec& spec, std::optional<ValueType> type);
  const Step& Converted(const Step& in, std::optional<ValueType> type);
  const Step& Guarded(const Step& in, const ValueSpec& spec);
  const Step& Guard(const Step& in, const Step& test, bool inverse);
  const Step& Named(const std::string& name, int line, bool whole = false);
  const Step& Constant(const std::string& text, std::optional<ValueType> type, int line);
  Value ConstantValue(const std::string& text, std::optional<ValueType> type, int line);

  Step& Add(StepPtr step, const Steps& inputs, std::optional<ValueType> type = std::nullopt);
  template <typename Make>
  const Step& Shared(const Step* in, const std::string& what, Make make);

  const SourceDefinition& source_;
  const std::vector<NamedValue>& fields_;
  const std::vector<NamedValue>& columns_;
  Program& program_;
  /// Null while an entry is being compiled.
  std::map<std::string, const Step*> named_;
  std::map<std::pair<const Step*, std::string>, const Step*> shared_;
};

}  // namespace tarn::ingest
