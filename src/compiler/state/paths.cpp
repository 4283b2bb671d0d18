// A symbolic execution. The block's index and the kind of core are known, so most conditions are too. Any
// other scalar is a term, and equal computations give one term: a condition that has been guessed once goes
// the same way wherever it comes up again. That is what pairs a conditional `set_atomic` with its clearing.
// Each further path repeats an earlier one up to some guess, and then takes the other way.
#include <algorithm>
#include <unordered_map>

#include "compiler/buffers/cores.h"
#include "compiler/state/state.h"

namespace jumar::compiler {
namespace {

constexpr int64_t kMostBlocks = 128;
constexpr size_t kMostPaths = 16;
constexpr int64_t kMostStepsPerCore = 40'000;
// Two iterations show what one leaves to the next.
constexpr int kMostGuessedIterations = 2;

struct Term {
  Word word = 0;
  bool is_known = false;  // otherwise `word` numbers a Formula

  auto operator<=>(const Term&) const = default;
};
using Terms = std::vector<Term>;

// Without operands, a value about which nothing is known.
struct Formula {
  Opcode opcode = Opcode::Read;
  Element element = Element::Bool;
  Terms operands;
  std::string text;

  auto operator<=>(const Formula&) const = default;
};

bool is_event(const Op& op) {
  return op.opcode == Opcode::Mode || arrives(op) || waits(op) || stores_globally(op);
}

bool writes_variable(const Op& op) { return writes_in(op, Scope::Scalar); }

bool is_variable(const Value* value) { return value->made_by(Opcode::Alloc) && value->type.count() == 1; }

bool holds(const Op& op, bool (*wanted)(const Op&)) {
  return std::ranges::any_of(op.regions, [&](const Block& region) { return any_op(region, wanted); });
}

class Walk {
 public:
  Walk(const CorePaths& core, int sub, std::vector<bool> guesses, int64_t& steps_left)
      : core_(core), sub_(sub), guesses_(std::move(guesses)), steps_left_(steps_left) {}

  Path run(const Kernel& kernel) {
    run(kernel.body);
    path_.is_complete = steps_left_ > 0;
    return std::move(path_);
  }
  const std::vector<bool>& guesses() const { return guesses_; }

 private:
  Term unknown() {
    formulas_.emplace_back();
    return {std::ssize(formulas_) - 1};
  }

  Term term_for(const Formula& formula) {
    const auto [entry, is_new] = terms_.try_emplace(formula, Term{std::ssize(formulas_)});
    if (is_new) formulas_.push_back(formula);
    return entry->second;
  }

  Term of(const Value* value) {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : values_[value] = unknown();
  }

  Terms of(const Values& values) {
    Terms terms;
    for (const Value* value : values) terms.push_back(of(value));
    return terms;
  }

  void bind(const Values& values, const Terms& terms) {
    for (size_t index = 0; index < values.size(); ++index) values_[values[index]] = terms[index];
  }

  Term combined(Opcode opcode, Element element, Term left, Term right) {
    if (left.is_known && right.is_known) return {combine(opcode, element, left.word, right.word), true};
    return term_for({opcode, element, {left, right}});
  }

  bool is_true(Term condition) {
    if (condition.is_known) return condition.word != 0;
    const auto [opcode, element, operands, text] = formulas_[condition.word];
    if (opcode == Opcode::And) return is_true(operands[0]) && is_true(operands[1]);
    if (opcode == Opcode::Or) return is_true(operands[0]) || is_true(operands[1]);
    if (opcode == Opcode::Xor) return is_true(operands[0]) != is_true(operands[1]);
    if (opcode == Opcode::Select) return is_true(operands[is_true(operands[0]) ? 1 : 2]);
    if (opcode == Opcode::Ne) return !is_true(term_for({Opcode::Eq, element, operands}));
    if (opcode == Opcode::Le && element < Element::F16)
      return !is_true(term_for({Opcode::Lt, element, {operands[1], operands[0]}}));
    const auto [outcome, is_new] = outcomes_.try_emplace(condition.word);
    if (is_new) {
      if (guesses_.size() < outcomes_.size()) guesses_.push_back(true);
      outcome->second = guesses_[outcomes_.size() - 1];
      path_.is_guessed = true;
    }
    return outcome->second;
  }

  Term compute(const Op& op) {
    if (op.opcode == Opcode::Constant) return {op.numbers[0], true};
    if (op.opcode == Opcode::Core) return {is_sub_core(op) ? sub_ : op.text == core_word(core_.kind), true};
    if (op.opcode == Opcode::ProgramId)
      return core_.block ? Term{*core_.block, true} : term_for({.opcode = op.opcode});
    if (op.opcode == Opcode::Read) return is_variable(op.operands[0]) ? of(op.operands[0]) : read_memory(op);
    if (!is_elementwise(op.opcode)) return unknown();
    const Terms operands = of(op.operands);
    if (op.opcode == Opcode::Select && operands[0].is_known) return operands[operands[0].word != 0 ? 1 : 2];
    if (!std::ranges::all_of(operands, &Term::is_known))
      return term_for({op.opcode, (is_comparison(op.opcode) ? op.operands[0]->type : op.type()).element,
                       operands, op.text});
    std::vector<Word> words;
    for (const Term operand : operands) words.push_back(operand.word);
    return {evaluate(op, words), true};
  }

  // An element reads the same until something is written to its buffer.
  Term read_memory(const Op& op) {
    Value* region = op.operands[0];
    const Term offset = region->made_by(Opcode::Region) ? of(offset_in(*region->op)) : Term{0, true};
    return term_for({Opcode::Read, op.type().element, {of(base_of(region)), offset}});
  }

  void overwrite(const Op& op) {
    Value* target = target_of(op);
    if (target == nullptr) return;
    values_[base_of(target)] =
        op.opcode == Opcode::Write && is_variable(target) ? of(op.operands[kSource]) : unknown();
  }

  // For a loop or a branch that need not be followed.
  void pass_over(const Op& op) {
    for (const Block& region : op.regions)
      walk(region, [&](const Op& inner) {
        --steps_left_;
        if (Value* target = target_of(inner)) values_.erase(base_of(target));
      });
    for (const Value* result : op.results) values_.erase(result);
  }

  Terms run_region(const Block& region, const Terms& arguments) {
    bind(region.arguments, arguments);
    run(region);
    return of(region.yielded());
  }

  bool goes_on(Term condition, int& guessed) {
    guessed += condition.is_known ? 0 : 1;
    path_.is_shortened |= guessed > kMostGuessedIterations;
    return steps_left_ > 0 && guessed <= kMostGuessedIterations && is_true(condition);
  }

  // A branch that only computes, as for `a and b[i]`, needs no guess until its result steers something.
  void choose(const Op& op) {
    const Term condition = of(op.operands[0]);
    const Terms chosen = run_region(op.regions[0], {}), other = run_region(op.regions[1], {});
    for (size_t slot = 0; slot < op.results.size(); ++slot)
      values_[op.results[slot]] =
          !condition.is_known
              ? term_for(
                    {Opcode::Select, op.results[slot]->type.element, {condition, chosen[slot], other[slot]}})
          : condition.word != 0 ? chosen[slot]
                                : other[slot];
  }

  void run_control(const Op& op) {
    if (op.opcode == Opcode::If && !holds(op, [](const Op& inner) { return has_effect(inner.opcode); }))
      return choose(op);
    Terms state = of(op.operands);
    const bool is_cheap = op.opcode == Opcode::If && state[0].is_known && holds(op, writes_variable);
    if (!is_cheap && !holds(op, is_event)) return pass_over(op);
    int guessed = 0;
    if (op.opcode == Opcode::If) {
      state = run_region(op.regions[is_true(state[0]) ? 0 : 1], {});
    } else if (op.opcode == Opcode::While) {
      while (goes_on(run_region(op.regions[0], state)[0], guessed)) state = run_region(op.regions[1], state);
    } else {
      const Element element = op.operands[kLower]->type.element;
      const Term upper = state[kUpper], step = state[kStep];
      Term index = state[kLower];
      state.erase(state.begin(), state.begin() + kFirstInitial);
      for (; goes_on(combined(Opcode::Lt, element, index, upper), guessed);
           index = combined(Opcode::Add, element, index, step)) {
        state.insert(state.begin(), index);
        state = run_region(op.regions[0], state);
      }
    }
    bind(op.results, state);
  }

  void record(const Op& op) {
    const std::optional<CoreKind> owner = op.opcode == Opcode::Atomic ? CoreKind::Vector : native_core(op);
    if (op.opcode != Opcode::Mode && owner.value_or(core_.kind) != core_.kind) return;
    Values wanted;
    if (const Op* region =
            op.opcode == Opcode::Copy ? op.operands[kTarget]->made_by(Opcode::Region) : nullptr)
      wanted.assign(region->operands.begin() + 1, region->operands.end());
    Event& event = path_.events.emplace_back(Event{&op});
    if (const Terms terms = of(wanted); std::ranges::all_of(terms, &Term::is_known))
      for (const Term term : terms) event.words.push_back(term.word);
  }

  void run(const Block& block) {
    for (const Op* op : block.ops) {
      if (--steps_left_ <= 0) return;
      if (is_event(*op)) record(*op);
      overwrite(*op);
      if (is_control(op->opcode))
        run_control(*op);
      else
        for (const Value* result : op->results)
          if (result->type.is_scalar()) values_[result] = compute(*op);
    }
  }

  const CorePaths& core_;
  int sub_;
  std::vector<bool> guesses_;
  int64_t& steps_left_;
  Path path_;
  std::vector<Formula> formulas_;
  std::map<Formula, Term> terms_;
  std::unordered_map<const Value*, Term> values_;  // for a buffer, its contents
  std::map<Word, bool> outcomes_;
};

// Paths that part early come first, since they differ most.
void follow(const Kernel& kernel, CorePaths& core, int sub) {
  int64_t steps_left = kMostStepsPerCore;
  std::deque<std::vector<bool>> beginnings(1);
  for (; !beginnings.empty() && core.paths.size() < kMostPaths && steps_left > 0; beginnings.pop_front()) {
    Walk walk(core, sub, beginnings.front(), steps_left);
    core.paths.push_back(walk.run(kernel));
    core.has_all_paths &= core.paths.back().is_complete && !core.paths.back().is_shortened;
    const std::vector<bool>& guesses = walk.guesses();
    for (size_t turn = beginnings.front().size(); turn < guesses.size() && beginnings.size() < kMostPaths;
         ++turn)
      beginnings.emplace_back(guesses.begin(), guesses.begin() + static_cast<std::ptrdiff_t>(turn))
          .push_back(false);
  }
  core.has_all_paths &= beginnings.empty();
}

}  // namespace

std::vector<CorePaths> follow_paths(const Kernel& kernel) {
  const auto has_work = [&](CoreKind kind) {
    return any_op(kernel.body,
                  [&](const Op& op) { return op.opcode != Opcode::Mode && native_core(op) == kind; });
  };
  std::vector<std::pair<CoreKind, int>> group;
  if (has_work(CoreKind::Cube)) group.emplace_back(CoreKind::Cube, 0);
  if (has_work(CoreKind::Vector) || group.empty())
    for (int sub = 0; sub < (asks_for_sub_core(kernel) ? 2 : 1); ++sub)
      group.emplace_back(CoreKind::Vector, sub);

  const auto& grid = kernel.grid;
  const bool knows_blocks = grid && (*grid)[0] <= kMostBlocks && (*grid)[1] * (*grid)[2] == 1;
  std::vector<CorePaths> cores;
  for (int64_t block = 0; block < (knows_blocks ? (*grid)[0] : 1); ++block)
    for (const auto& [kind, sub] : group)
      follow(kernel, cores.emplace_back(CorePaths{kind, knows_blocks ? std::optional(block) : std::nullopt}),
             sub);
  return cores;
}

}  // namespace jumar::compiler
