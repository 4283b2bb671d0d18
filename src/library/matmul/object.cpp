#include "library/matmul/object.h"

#include <algorithm>

#include "library/matmul/rules.h"
#include "runtime/session.h"

namespace jumar::matmul {
namespace {

constexpr FindingKind kMisuse = FindingKind::MatmulMisuse;
constexpr std::string_view kIterateCounter = "matmul_messages.iterate";
// Fewer tiles than this gain too little from running asynchronously to be worth advice.
constexpr size_t kTilesWorthAdvice = 4;

Canvas packed_tile(const Job& job, const Tile& tile, const abi::Operand& data) {
  return Canvas::of(job.description, data, tile.rows.size, tile.columns.size);
}

uint8_t atomic_of(machine::Core& core, const api::Output& output) {
  return core.check_range("Matmul", "enAtomic", output.atomic, 0, 3) ? output.atomic : 0;
}

void advise_asynchronous_tiles(machine::Core& core, const Job& job) {
  if (job.description.c.space != Space::UB || !runtime::Session::instance().options().profile) return;
  int64_t bytes = 0;
  for (const Tile& tile : job.tiles) bytes += packed_tile(job, tile, {}).bytes();
  core.report(FindingKind::SyncIterate, Severity::Advice,
              "`Iterate` sends a message and waits for each of {} tiles", job.tiles.size())
      .fix(fmt::format("call `SetWorkspace` with {} bytes for each core, then `Iterate<false>` and "
                       "`GetTensorC<false>`: one message asks for all tiles",
                       bytes));
}

}  // namespace

Object::Object(machine::Core& core, api::ObjectId id, const api::Description& description)
    : core_(core), link_(Link::of(core)), id_(id), settings_{description}, courier_(core), workspace_(core) {}

Settings& Object::restart() {
  pass_.reset();
  return settings_;
}

// A new product overwrites the tile that is in L0C.
void Object::forget_pass() {
  pass_.reset();
  std::erase_if(pending_, [](const Pending& result) { return result.where == Pending::Where::InL0c; });
}

void Object::set_workspace(const abi::Operand& workspace) {
  if (workspace.space == Space::UB) return void(settings_.scratch = workspace);
  if (pass_ && pass_->asynchronous && !pending_.empty())
    core_.error(kMisuse, "`SetWorkspace` comes after the `Iterate<false>` that needs it")
        .label({pass_->asynchronous, "the tiles are asked for here"})
        .fix("call `SetWorkspace` first");
  workspace_.set(workspace);
}

SharedJob Object::begin_job(bool batch) {
  if (is_client() && !link_.connected()) {
    core_.error(kMisuse, "this Matmul has no cube core to compute for it")
        .fix("pass it to `REGIST_MATMUL_OBJ` in a MIX kernel, in a scope that lasts until its last use");
    core_.abort_launch();
  }
  for (Object& other : all(core_))
    if (&other != this && other.unended_ && other.awaited_.empty() && other.pending_.empty())
      core_.warning(kMisuse, "a Matmul starts to compute before `End` was called on the one before it")
          .label({std::exchange(other.unended_, {}), "the other object computes here"});
  if (description().config.enableEnd && !batch) unended_ = core_.site();

  if (!std::exchange(is_checked_, true)) check_description(core_, description());
  settings_.has_new_factors = settings_.has_new_parts = false;

  // The cube core knows nothing of this core's buffers.
  for (std::optional<Settings::Input>& input : settings_.inputs)
    if (is_client() && input && input->tensor.space == Space::L1) input->tensor.buffer = 0;
  Job job = make_job(core_, settings_);
  check_job(core_, *settings_.tiling, job);
  check_agreement(core_, settings_);
  const MatmulConfig& config = description().config;
  expect(core_, config.enableReuse || settings_.has_callback_data,
         "`SetSelfDefineData` if `enableReuse` is false");
  expect(core_, !config.enVecND2NZ || core_.kind() != CoreKind::Coupled || settings_.scratch,
         "`SetLocalWorkspace` for `enVecND2NZ`");
  const auto in_ub = [](const auto& input) { return input && input->tensor.space == Space::UB; };
  if (is_client() && std::ranges::any_of(settings_.inputs, in_ub)) {
    courier_.send_inputs(settings_, job, batch);
    job = make_job(core_, settings_);
  }
  job.registration = registration_;
  return std::make_shared<const Job>(std::move(job));
}

Link::Ticket Object::send(Request request) {
  request.object = id_;
  request.joint = is_joint(description());
  if (!description().dual_master) return link_.send(core_, std::move(request));
  Link::meet(core_, request);
  return 0;
}

void Object::finish(Link::Ticket ticket, bool sync, bool will_wait, bool is_batch) {
  if (sync)
    link_.wait(core_, ticket);
  else if (will_wait)
    awaited_.push_back({ticket, core_.site(), is_batch});
}

bool Object::iterate(bool sync, bool accumulate, const abi::Operand* accumulator) {
  if (is_idle_here() || description().dual_master) return false;
  if (!pass_) {
    forget_pass();
    pass_ = Pass{begin_job()};
    if (!sync && is_client() && !accumulate) start_asynchronously();
  }
  const SharedJob job = pass_->job;
  if (pass_->next == job->tiles.size()) return false;
  const Tile tile = job->tiles[pass_->next++];
  if (pass_->asynchronous) return true;

  if (accumulate && job->tiles.size() > 1 && !job->description.config.isPartialOutput)
    core_.error(kMisuse, "`Iterate` can add to the last result only if C is one base block, but it is {}",
                job->tiles.size());
  if (accumulator && is_client()) core_.unsupported("Iterate into the user's own L0C in a MIX kernel");
  if (accumulator) {
    Engine::of(core_).multiply_into(*accumulator, *job, tile, accumulate);
    return true;
  }
  if (is_client()) core_.count(kIterateCounter);
  if (is_client() && pass_->next == kTilesWorthAdvice) advise_asynchronous_tiles(core_, *job);
  const auto work = [=](const Desk& desk) {
    desk.multiply(*job, tile, accumulate);
    desk.reply();
  };
  finish(send({.work = work, .new_tiles = accumulate ? nullptr : job}), sync, false);
  pending_ = {{Pending::Where::InL0c, job, tile}};
  return true;
}

api::TilePosition Object::last_tile() const {
  if (!pass_ || pass_->next == 0) return {};
  const auto& [rows, columns, depth] = pass_->job->tiles[pass_->next - 1];
  const auto narrow = [](int64_t value) { return static_cast<int32_t>(value); };
  const Canvas whole = Canvas::of(description(), {}, pass_->job->c_rows, pass_->job->c_columns);
  return {narrow(whole.from(rows.begin, columns.begin).data.address * 8 / bits_of(whole.type)),
          narrow(rows.begin), narrow(columns.begin), narrow(rows.size), narrow(columns.size)};
}

// One message asks for every tile, and the cube core parks them in the workspace one after another.
void Object::start_asynchronously() {
  const SharedJob job = pass_->job;
  pass_->asynchronous = core_.site();
  core_.count(kIterateCounter);

  std::vector<Canvas> places;
  int64_t bytes = 0;
  for (const Tile& tile : job->tiles) {
    places.push_back(packed_tile(*job, tile, workspace_.start() + bytes));
    bytes += places.back().bytes();
  }
  // Halves of tiles go straight to UB. After a fault too, each tile is computed when it is fetched, so that
  // the fault causes no others.
  if (is_joint(description()) || !workspace_.claim(description().c.space, bytes)) {
    for (const Tile& tile : job->tiles) pending_.push_back({Pending::Where::NotComputed, job, tile});
    return;
  }
  courier_.prepare(false);
  const auto work = [=](const Desk& desk) {
    for (size_t index = 0; index < places.size(); ++index) {
      desk.multiply(*job, job->tiles[index]);
      desk.store(*job, job->tiles[index], {places[index], true});
      desk.release();
      desk.reply();
    }
  };
  const Link::Ticket last = send({.work = work, .replies = places.size(), .new_tiles = job});
  for (size_t index = 0; index < places.size(); ++index)
    pending_.push_back({Pending::Where::InWorkspace, job, job->tiles[index], places[index],
                        last - (places.size() - 1 - index)});
}

Destination Object::destination_of(const Job& job, const api::Output& output) const {
  const bool in_gm = output.tensor.space == Space::GM;
  Canvas whole = Canvas::of(job.description, output.tensor, in_gm ? job.c_rows : job.a.size,
                            in_gm ? job.c_columns : job.b.size);
  whole.atomic = atomic_of(core_, output);
  // The API asks only that a tensor in UB hold one tile.
  const auto needed = static_cast<uint64_t>(whole.bytes() / (is_joint(description()) ? 2 : 1));
  return {whole, output.sequential || (!in_gm && output.tensor.length != 0 && output.tensor.length < needed)};
}

void* Object::fetch_tile(bool sync, std::span<const api::Output> outputs) {
  if (is_idle_here()) return nullptr;
  if (pending_.empty()) {
    core_.error(kMisuse, "`GetTensorC` has no tile to fetch")
        .note(pass_ ? fmt::format("this product has {} tiles, and `Iterate` gives each once",
                                  pass_->job->tiles.size())
                    : "`Iterate` has not been called for this product");
    return nullptr;
  }
  const Pending result = std::move(pending_.front());
  pending_.pop_front();
  if (result.where != Pending::Where::InWorkspace) {
    if (outputs.empty())
      core_.error(kMisuse, "this form of `GetTensorC` needs `SetWorkspace` and `Iterate<false>` before it");
    store_from_l0c(result, outputs);
    return nullptr;
  }
  link_.wait(core_, result.ticket);
  for (const api::Output& output : outputs) {
    const Canvas place = destination_of(*result.job, output).canvas_of(result.tile);
    if (output.tensor.space == Space::GM) {
      courier_.forward(result.parked, place);
      continue;
    }
    courier_.fetch(result.parked, place);
    if (sync) core_.order(Pipe::MTE2, Pipe::V);
  }
  if (pending_.empty()) workspace_.release();
  return reinterpret_cast<void*>(result.parked.data.address);
}

void Object::store_from_l0c(const Pending& result, std::span<const api::Output> outputs) {
  const Job& job = *result.job;
  std::vector<Destination> destinations;
  std::optional<Canvas> in_ub;
  for (const api::Output& output : outputs) {
    Destination destination = destination_of(job, output);
    const Canvas canvas = destination.canvas_of(result.tile);
    if (courier_.carries(description(), canvas)) {
      in_ub = canvas;
      const int64_t largest = Canvas::of(job.description, {}, job.a.base, job.b.base).bytes();
      destination = {packed_tile(job, result.tile, courier_.result_area(largest)), true};
    }
    if (is_client() && canvas.data.space == Space::UB) courier_.prepare(!in_ub);
    destinations.push_back(destination);
  }
  const bool compute = result.where == Pending::Where::NotComputed;
  const auto work = [=](const Desk& desk) {
    if (compute) desk.multiply(*result.job, result.tile);
    for (const Destination& destination : destinations) desk.store(*result.job, result.tile, destination);
    desk.release();
    desk.reply();
  };
  link_.wait(core_, send({.work = work, .new_tiles = compute ? result.job : nullptr}));
  if (in_ub) courier_.fetch_now(packed_tile(job, result.tile, courier_.result_area()), *in_ub);
}

void Object::iterate_all(const api::Output& output, bool sync, bool will_wait, bool pretend) {
  if (is_idle_here() && !description().dual_master) return;
  if (is_client()) core_.count(kIterateCounter);
  if (pretend)
    return finish(send({.work = [](const Desk& desk) { desk.reply(); }, .pretended = true}), sync, will_wait);
  if (!sync && will_wait && output.tensor.space != Space::GM)
    core_.error(kMisuse,
                "`WaitIterateAll` can wait only for a contiguous result in GM, but this one goes to {}",
                output.tensor.space);
  forget_pass();
  const SharedJob job = begin_job();
  Destination destination = destination_of(*job, output);
  destination.packed = output.sequential;
  destination.whole.awaited = sync || !is_client();
  const Canvas wanted = destination.whole;
  const bool staged = courier_.carries(description(), wanted);
  if (staged) destination.whole.data = courier_.result_area(wanted.bytes());
  if (core_.kind() == CoreKind::Vector && wanted.data.space == Space::UB) courier_.prepare(!staged);
  const auto work = [=](const Desk& desk) {
    desk.run(*job, destination);
    desk.reply();
  };
  const Link::Ticket ticket = send({.work = work, .new_tiles = job});
  finish(ticket, sync, will_wait);
  if (!staged) return;
  link_.wait(core_, ticket);
  courier_.fetch_now(destination.whole, wanted);
}

void Object::iterate_batch(const api::Batch& batch, const api::Output* output, bool sync, bool will_wait) {
  if (is_idle_here()) return;
  if (!output && !workspace_.is_set())
    return void(core_.error(kMisuse, "`IterateNBatch` has no workspace to write its results to")
                    .fix("call `SetWorkspace` first"));
  if (!sync && output && output->tensor.space != Space::GM)
    core_.error(kMisuse, "`IterateBatch<false>` cannot write to {}", output->tensor.space)
        .fix("use the synchronous form");
  if (is_client()) core_.count(kIterateCounter);
  forget_pass();
  const SharedJob job = begin_job(true);
  check_batch(core_, *settings_.tiling, *job, batch, output ? output->tensor.space : Space::GM);
  Canvas first =
      Canvas::of(job->description, output ? output->tensor : workspace_.start(), job->a.size, job->b.size);
  first.atomic = output ? atomic_of(core_, *output) : 0;
  // The results of one round, as one matrix.
  Canvas wanted = first;
  wanted.rows = std::max(batch.a_count, batch.b_count) *
                (first.format == api::Format::Fractals ? round_up(first.rows, kFractalRows) : first.rows);
  const bool staged = courier_.carries(description(), first);
  if (staged) first.data = courier_.result_area(wanted.bytes());
  if (is_client()) courier_.prepare(!staged && first.data.space == Space::UB);

  std::vector<std::vector<BatchItem>> rounds;
  for (uint32_t round = 0; round < batch.rounds; ++round)
    rounds.push_back(list_batch(core_, *job, *settings_.tiling, batch, round, first));
  const bool packed = batch.sequential && first.data.space == Space::GM && !staged;
  const auto work = [=](const Desk& desk) {
    for (const std::vector<BatchItem>& items : rounds) {
      for (const BatchItem& item : items) desk.run(*item.job, {item.c, packed}, batch.accumulate);
      desk.reply();
    }
  };
  const Link::Ticket last =
      send({.work = work, .replies = batch.rounds, .new_tiles = batch.accumulate ? nullptr : job});
  finish(last, sync || staged, will_wait, true);
  round_size_ = std::max(batch.a_count, batch.b_count);
  pending_batches_.clear();
  for (uint32_t round = 0; !output && round < batch.rounds; ++round) {
    wanted.data = rounds[round].front().c.data;
    pending_batches_.push_back(
        {Pending::Where::InWorkspace, job, {}, wanted, last - (batch.rounds - 1 - round)});
  }
  if (!staged) return;
  Canvas from = wanted;
  from.data = first.data;
  courier_.fetch_now(from, wanted);
}

void* Object::fetch_batch(uint32_t count, const abi::Operand* tensor) {
  if (pending_batches_.empty()) {
    core_.error(kMisuse, "`GetBatchTensorC` has no batch to fetch: `IterateNBatch` gives each round once");
    return nullptr;
  }
  const Pending result = std::move(pending_batches_.front());
  pending_batches_.pop_front();
  require(core_, count == round_size_, "the `batchA` and `batchB` of `IterateNBatch` for `GetBatchTensorC`");
  require(core_,
          !tensor || result.parked.format != api::Format::Rows ||
              result.parked.columns % block_elements(result.parked.type) == 0,
          "ND_ALIGN for a batch in UB whose rows are not a multiple of 32 bytes");
  if (is_client()) link_.wait(core_, result.ticket);
  if (tensor) {
    Canvas to = result.parked;
    to.data = *tensor;
    courier_.fetch(result.parked, to);
  }
  return reinterpret_cast<void*>(result.parked.data.address);
}

void Object::wait(bool for_batch) {
  const char* api = for_batch ? "WaitIterateBatch" : "WaitIterateAll";
  if (awaited_.empty()) {
    if (is_client())
      core_.error(kMisuse, "`{}` has nothing to wait for, so a device would hang", api)
          .fix("pair it with one asynchronous call whose `waitIterateAll` or `waitIterateBatch` is true");
    return;
  }
  expect(core_, awaited_.front().is_batch == for_batch,
         "`WaitIterateAll` for `IterateAll`, and `WaitIterateBatch` for a batch");
  link_.wait(core_, awaited_.front().ticket);
  awaited_.pop_front();
}

void Object::end() {
  settings_.has_new_factors = settings_.has_new_parts = false;
  if (has_unfetched_tile()) send({.work = [](const Desk& desk) { desk.release(); }, .replies = 0});
  if (core_.kind() != CoreKind::Vector) Engine::of(core_).drain();
  forget_pass();
  unended_ = {};
}

void Object::check_finished() {
  if (!awaited_.empty())
    core_.findings().add(kMisuse, Severity::Warning, {"matmul-unawaited", awaited_.front().site, {}},
                         core_.name(),
                         "this asynchronous call promises a wait, but the kernel ends without one");
  if (unended_)
    core_.findings()
        .add(kMisuse, Severity::Warning, {"matmul-unended", unended_, {}}, core_.name(),
             "the kernel ends with no `End` after this Matmul's last product")
        .fix("call `End` to release the object's buffers on the cube core");
  end();
}

}  // namespace jumar::matmul
