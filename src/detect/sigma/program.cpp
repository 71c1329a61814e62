#include "detect/sigma/program.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "detect/sigma/pattern.h"

namespace tarn::detect::sigma {
namespace {

using Kind = Program::Step::Kind;
using Places = std::vector<std::uint32_t>;

/// More than are used, since some turn out to be about fields that do not lead.
constexpr std::size_t kNeedsKept = 2 * Program::kNeeds;
/// For one branch. Past it the branch has no needs, which only makes it slower.
constexpr std::size_t kMostAtomsCopied = 4'000'000;

/// Steps that are atoms, of which one must hold.
struct Need {
  Places atoms;
  /// Of its shortest literal. The longer, the more events it rules out.
  std::size_t length = 0;
};

/// What is known of a step while it is compiled.
struct Facts {
  /// The most telling first.
  std::vector<Need> needs;
  bool has_checks = false;
};

template <typename List>
std::uint32_t SizeOf(const List& list) {
  return static_cast<std::uint32_t>(list.size());
}

void SortUnique(Places& places) {
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
}

class Compiler {
 public:
  explicit Compiler(const std::vector<std::string>& fields) : names_(fields) {}

  Program Run(const std::vector<Condition>& conditions) && {
    std::vector<Condition> branches;
    for (std::uint32_t i = 0; i < conditions.size(); ++i) {
      for (Condition& branch : AlternativesOf(conditions[i])) {
        branches.push_back(std::move(branch));
        program_.branches.push_back({.condition = i});
      }
    }
    bit_count_ = (SizeOf(branches) + 63) / 64 * 64 * Program::kNeeds;
    for (std::size_t i = 0; i < branches.size(); ++i) {
      atoms_copied_ = 0;
      program_.branches[i].step = StepOf(*branches[i]);
    }
    program_.initial_bits.resize((bit_count_ + 63) / 64);
    Wire(ChooseLeadingFields());
    return std::move(program_);
  }

 private:
  struct FieldIndex {
    std::unordered_map<std::string, std::uint32_t> literals;
    std::map<Places, std::uint32_t> atoms;
  };

  std::uint32_t PlaceOf(const std::string& name) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(names_, name) - names_.begin());
  }

  std::uint32_t Add(Program::Step step, Facts facts) {
    program_.steps.push_back(step);
    facts_.push_back(std::move(facts));
    return SizeOf(program_.steps) - 1;
  }

  std::uint32_t StepOf(const Node& node) {
    if (const auto known = steps_.find(&node); known != steps_.end()) {
      std::uint32_t& bit = program_.steps[known->second].bit;
      if (bit == Program::kNoBit) bit = std::exchange(bit_count_, bit_count_ + 2);
      return known->second;
    }
    Places parts;
    for (const Condition& part : node.parts) parts.push_back(StepOf(*part));
    std::uint32_t step = 0;
    if (node.kind == Node::Kind::kTest) {
      step = StepOfTest(node);
    } else if (node.kind == Node::Kind::kNot) {
      step = Join(Kind::kNot, std::move(parts));
    } else {
      step = Join(node.kind == Node::Kind::kAll ? Kind::kAll : Kind::kAny, std::move(parts));
    }
    return steps_[&node] = step;
  }

  std::uint32_t StepOfTest(const Node& node) {
    if (const auto* regex = std::get_if<Regex>(node.test.get());
        regex != nullptr && !regex->clues().empty()) {
      return Join(Kind::kAll, {Atom(node, {regex->clues().begin(), regex->clues().end()}), Check(node)});
    }
    const auto* patterns = std::get_if<Patterns>(node.test.get());
    if (patterns == nullptr) return Check(node);
    std::vector<std::string_view> exact;
    Places choices;
    for (const std::string& pattern : patterns->alternatives) {
      const std::string_view literal = LongestLiteral(pattern);
      if (literal.size() == pattern.size() && !patterns->cased) {
        exact.push_back(literal);
        continue;
      }
      const std::string clue = literal.empty() ? std::string{kStart} : Folded(literal);
      choices.push_back(Join(Kind::kAll, {Atom(node, {clue}), Check(node, pattern)}));
    }
    if (!exact.empty()) choices.push_back(Atom(node, exact));
    return Join(Kind::kAny, std::move(choices));
  }

  std::uint32_t Check(const Node& node, std::string_view pattern = {}) {
    Program::Check& check =
        program_.checks.emplace_back(Program::Check{.test = node.test, .pattern = pattern});
    for (const std::string& name : node.fields) check.fields.push_back(PlaceOf(name));
    return Add({.kind = Kind::kCheck, .place = SizeOf(program_.checks) - 1}, {.has_checks = true});
  }

  /// Holds if the node's field has one of the literals.
  std::uint32_t Atom(const Node& node, const std::vector<std::string_view>& literals) {
    const auto [entry, is_new] = fields_.try_emplace(PlaceOf(node.fields.front()), SizeOf(program_.fields));
    if (is_new) {
      program_.fields.push_back({.place = entry->first, .searched_bit = bit_count_++});
      indexes_.emplace_back();
    }
    Program::Field& field = program_.fields[entry->second];
    FieldIndex& index = indexes_[entry->second];
    Places places;
    std::size_t shortest = literals.front().size();
    for (const std::string_view literal : literals) {
      const auto [known, added] = index.literals.try_emplace(std::string(literal), SizeOf(field.literals));
      if (added) field.literals.emplace_back(literal);
      places.push_back(known->second);
      shortest = std::min(shortest, literal.size());
    }
    SortUnique(places);
    const auto [atom, added] = index.atoms.try_emplace(places, SizeOf(program_.steps));
    if (!added) return atom->second;
    return Add({.kind = Kind::kAtom, .place = entry->second, .bit = bit_count_++},
               {.needs = {{{atom->second}, shortest}}});
  }

  std::uint32_t Join(Kind kind, Places parts) {
    if (parts.size() == 1 && kind != Kind::kNot) return parts.front();
    const auto checked =
        std::ranges::stable_partition(parts, [&](auto part) { return !facts_[part].has_checks; });
    Facts facts{.has_checks = !checked.empty()};
    for (const std::uint32_t part : parts) {
      for (const Need& need : facts_[part].needs) atoms_copied_ += need.atoms.size();
    }
    if (kind != Kind::kNot && atoms_copied_ <= kMostAtomsCopied) {
      facts.needs = kind == Kind::kAll ? NeedsOfAll(parts) : NeedsOfAny(parts);
    }
    const Program::Step step{.kind = kind, .place = SizeOf(program_.parts), .part_count = SizeOf(parts)};
    program_.parts.insert(program_.parts.end(), parts.begin(), parts.end());
    return Add(step, std::move(facts));
  }

  std::vector<Need> NeedsOfAll(const Places& parts) const {
    std::vector<const Need*> all;
    for (const std::uint32_t part : parts) {
      for (const Need& need : facts_[part].needs) all.push_back(&need);
    }
    std::ranges::stable_sort(all, std::greater(), &Need::length);
    std::vector<Need> needs;
    for (std::size_t i = 0; i < std::min(all.size(), kNeedsKept); ++i) needs.push_back(*all[i]);
    return needs;
  }

  /// Any one need of each part, taken together, is a need of the whole.
  std::vector<Need> NeedsOfAny(const Places& parts) const {
    std::size_t count = 0;
    for (const std::uint32_t part : parts) {
      if (facts_[part].needs.empty()) return {};
      count = std::max(count, facts_[part].needs.size());
    }
    std::vector<Need> needs(std::min(count, Program::kNeeds), {.length = std::string::npos});
    for (std::size_t i = 0; i < needs.size(); ++i) {
      for (const std::uint32_t part : parts) {
        const Need& need = facts_[part].needs[i % facts_[part].needs.size()];
        needs[i].atoms.insert(needs[i].atoms.end(), need.atoms.begin(), need.atoms.end());
        needs[i].length = std::min(needs[i].length, need.length);
      }
      SortUnique(needs[i].atoms);
    }
    return needs;
  }

  Places FieldsOf(const Need& need) const {
    Places fields;
    for (const std::uint32_t atom : need.atoms) fields.push_back(program_.steps[atom].place);
    SortUnique(fields);
    return fields;
  }

  /// Those that many branches need, and as few others as give each branch one need. The rest are read only
  /// when a step asks for them.
  std::vector<bool> ChooseLeadingFields() const {
    std::vector<std::size_t> users(program_.fields.size());
    for (const Program::Branch& branch : program_.branches) {
      Places fields;
      for (const Need& need : facts_[branch.step].needs) {
        for (const std::uint32_t field : FieldsOf(need)) fields.push_back(field);
      }
      SortUnique(fields);
      for (const std::uint32_t field : fields) ++users[field];
    }
    std::vector<bool> leads(users.size());
    for (std::size_t i = 0; i < users.size(); ++i) leads[i] = users[i] >= 2 + (program_.branches.size() / 4);
    const auto cost = [&](const Need& need) {
      double sum = 0;
      for (const std::uint32_t field : FieldsOf(need))
        sum += leads[field] ? 0 : 1.0 / static_cast<double>(users[field]);
      return sum;
    };
    for (const Program::Branch& branch : program_.branches) {
      const std::vector<Need>& needs = facts_[branch.step].needs;
      if (needs.empty()) continue;
      for (const std::uint32_t field : FieldsOf(*std::ranges::min_element(needs, {}, cost)))
        leads[field] = true;
    }
    return leads;
  }

  /// Works out which bits each literal sets.
  void Wire(const std::vector<bool>& leads) {
    std::vector<Places> bits_of_atom(program_.steps.size());
    for (std::uint32_t i = 0; i < program_.branches.size(); ++i) {
      std::uint32_t word = i / 64 * Program::kNeeds;
      const std::uint32_t end = word + Program::kNeeds;
      for (const Need& need : facts_[program_.branches[i].step].needs) {
        if (word == end || !std::ranges::all_of(FieldsOf(need), [&](auto field) { return leads[field]; }))
          continue;
        for (const std::uint32_t atom : need.atoms) bits_of_atom[atom].push_back((word * 64) + (i % 64));
        ++word;
      }
      for (; word < end; ++word) program_.initial_bits[word] |= std::uint64_t{1} << (i % 64);
    }
    for (std::uint32_t i = 0; i < program_.fields.size(); ++i) {
      if (leads[i]) program_.leading_fields.push_back(i);
      std::vector<Places> bits_of_literal(program_.fields[i].literals.size());
      for (const auto& [literals, atom] : indexes_[i].atoms) {
        bits_of_atom[atom].push_back(program_.steps[atom].bit);
        for (const std::uint32_t literal : literals) {
          Places& bits = bits_of_literal[literal];
          bits.insert(bits.end(), bits_of_atom[atom].begin(), bits_of_atom[atom].end());
        }
      }
      SetEffects(bits_of_literal, program_.fields[i]);
    }
  }

  static void SetEffects(std::vector<Places>& bits_of_literal, Program::Field& field) {
    for (Places& bits : bits_of_literal) {
      field.first_effect.push_back(SizeOf(field.effects));
      SortUnique(bits);
      for (std::size_t i = 0; i < bits.size(); ++i) {
        if (i == 0 || bits[i] / 64 != bits[i - 1] / 64) field.effects.push_back({.word = bits[i] / 64});
        field.effects.back().mask |= std::uint64_t{1} << (bits[i] % 64);
      }
    }
    field.first_effect.push_back(SizeOf(field.effects));
  }

  const std::vector<std::string>& names_;
  Program program_;
  std::uint32_t bit_count_ = 0;
  std::size_t atoms_copied_ = 0;
  std::unordered_map<const Node*, std::uint32_t> steps_;
  /// From a place in the matcher's fields to one in the program's.
  std::unordered_map<std::uint32_t, std::uint32_t> fields_;
  std::vector<FieldIndex> indexes_;
  std::vector<Facts> facts_;
};

}  // namespace

Program Compile(const std::vector<Condition>& conditions, const std::vector<std::string>& fields) {
  return Compiler(fields).Run(conditions);
}

}  // namespace tarn::detect::sigma
