// Cube groups, with which a kernel shares out its cube cores and writes their server itself.
#pragma once

#include "jumar/abi/groups.h"
#include "jumar/core/sync.h"

namespace AscendC {

using CubeMsgState = jumar::abi::groups::MessageState;

struct CubeGroupMsgHead {
  volatile CubeMsgState msgState;
  volatile uint8_t aivID;
};

// Hands out the GM in which groups keep their messages.
class KfcWorkspace {
 public:
  KfcWorkspace(uint8_t* workspace) : next_(workspace) {}

  JUMAR_INLINE uint8_t* GetKfcWorkspace() const { return Use(kByHand); }
  JUMAR_INLINE void UpdateKfcWorkspace(uint32_t offset) { next_ = Use(kByHand) + offset; }

  // For CreateCubeResGroup.
  JUMAR_INLINE uint8_t* jumar_take(uint32_t bytes) {
    uint8_t* const start = Use(kByLibrary);
    next_ += bytes;
    return start;
  }

 private:
  static constexpr uint8_t kByHand = 1, kByLibrary = 2;

  JUMAR_INLINE uint8_t* Use(uint8_t way) const {
    if ((ways_ |= way) != way)
      jumar::abi::report(
          jumar::FindingKind::BadParameter, jumar::Severity::Warning,
          "`CreateCubeResGroup` cannot be used with `GetKfcWorkspace` or `UpdateKfcWorkspace`");
    return next_;
  }

  uint8_t* next_;
  mutable uint8_t ways_ = 0;
};

template <class Message>
class CubeResGroupHandle {
  static_assert(sizeof(Message) % 64 == 0, "the size of a message must be a multiple of 64 bytes");
  static_assert(__builtin_offsetof(Message, head) == 0, "a message must start with its CubeGroupMsgHead");

 public:
  CubeResGroupHandle() = default;
  JUMAR_INLINE CubeResGroupHandle(uint8_t* workspace, uint8_t blockStart, uint8_t blockSize,
                                  uint8_t msgQueueSize, uint8_t /*evtIDIn*/)
      : group_{workspace, sizeof(Message), blockStart, blockSize, msgQueueSize} {
    jumar::abi::vector::mark();
    jumar::abi::cube::mark();
    jumar::abi::groups::create(group_);
  }

  JUMAR_INLINE void AssignQueue(uint8_t queueIdIn) { jumar::abi::groups::assign_queue(group_, queueIdIn); }
  template <PipeMode pipeMode = PipeMode::SCALAR_MODE>
  JUMAR_INLINE Message* AllocMessage() {
    return static_cast<Message*>(jumar::abi::groups::allocate_message(group_, pipe_of(pipeMode)));
  }
  template <PipeMode pipeMode = PipeMode::SCALAR_MODE>
  JUMAR_INLINE uint16_t PostMessage(Message* msg, const Message& msgInput) {
    return jumar::abi::groups::post(group_, msg, CubeMsgState::VALID, &msgInput, pipe_of(pipeMode));
  }
  JUMAR_INLINE uint16_t PostFakeMsg(Message* msg) {
    return jumar::abi::groups::post(group_, msg, CubeMsgState::FAKE, nullptr, jumar::Pipe::S);
  }
  JUMAR_INLINE void SetQuit(Message* msg) {
    jumar::abi::groups::post(group_, msg, CubeMsgState::QUIT, nullptr, jumar::Pipe::S);
  }
  template <bool sync = true>
  JUMAR_INLINE bool Wait(uint16_t offset) {
    return jumar::abi::groups::is_served(group_, offset, sync);
  }

  JUMAR_INLINE uint16_t FreeMessage(Message* msg) {
    return jumar::abi::groups::free_message(group_, msg, nullptr);
  }
  JUMAR_INLINE uint16_t FreeMessage(Message* msg, CubeMsgState waitState) {
    return jumar::abi::groups::free_message(group_, msg, &waitState);
  }
  JUMAR_INLINE void SetSkipMsg(uint8_t skipCnt) { jumar::abi::groups::skip_messages(group_, skipCnt); }

  const jumar::abi::groups::Group& group() const { return group_; }

 private:
  static constexpr jumar::Pipe pipe_of(PipeMode mode) {
    return mode == PipeMode::MTE3_MODE ? jumar::Pipe::MTE3 : jumar::Pipe::S;
  }

  jumar::abi::groups::Group group_;
};

// A cube core of the group stays in here until each of its queues has quit.
template <int groupID, class Object, template <class, class> class Callback, class Message>
JUMAR_INLINE CubeResGroupHandle<Message> CreateCubeResGroup(KfcWorkspace& desc, uint8_t blockStart,
                                                            uint8_t blockSize, uint8_t msgQueueSize,
                                                            uint8_t* tiling) {
  namespace groups = jumar::abi::groups;
  CubeResGroupHandle<Message> handle(desc.jumar_take(groups::kQueueDepth * msgQueueSize * sizeof(Message)),
                                     blockStart, blockSize, msgQueueSize, 0);
  if (groups::serves(handle.group())) {
    Object object;
    Callback<Object, Message> callback;
    callback.Init(callback, object, tiling);
    while (void* message = groups::next_message(handle.group()))
      callback.Call(object, static_cast<Message*>(message), handle);
  }
  return handle;
}

// A callback picks its overload for a kind of message with this.
template <int32_t kFirst, int32_t kSecond>
struct IsEqual {};
template <int32_t kBoth>
struct IsEqual<kBoth, kBoth> {
  using Type = void;
};

}  // namespace AscendC
