// What the model says of one launch. All times are modelled. `line` is an index into Profile::sites.
//
// Each struct lists its fields for a visitor, which is how reports write and read it.
#pragma once

#include <string>
#include <vector>

#include "diag/site.h"

namespace jumar::timing {

struct CoreProfile {
  std::string name, kind;  // "cube", "vector" or "coupled"
  uint32_t group = 0;
  double time_us = 0;
  std::vector<double> busy_us;         // by pipe
  std::vector<uint64_t> instructions;  // by pipe
  double bank_conflict_us = 0;
  uint64_t gm_read_bytes = 0, gm_written_bytes = 0;

  void fields(auto&& visit) {
    visit("name", name)("kind", kind)("group", group)("time_us", time_us)("busy_us", busy_us);
    visit("instructions", instructions)("bank_conflict_us", bank_conflict_us);
    visit("gm_read_bytes", gm_read_bytes)("gm_written_bytes", gm_written_bytes);
  }
};

// The part of the critical path that one line of source accounts for on one pipe.
struct PathShare {
  uint32_t line = 0;
  std::string pipe, name;
  double us = 0;

  void fields(auto&& visit) { visit("line", line)("pipe", pipe)("name", name)("us", us); }
};

// A mean over the cores of one kind.
struct StallShare {
  std::string kind, pipe, cause;
  double us = 0;

  void fields(auto&& visit) { visit("kind", kind)("pipe", pipe)("cause", cause)("us", us); }
};

struct Extent {
  uint64_t offset = 0, bytes = 0;
  uint32_t line = 0;  // the first to write there
  bool conflicts = false;

  void fields(auto&& visit) { visit("offset", offset)("bytes", bytes)("line", line)("conflicts", conflicts); }
};

struct BufferUse {
  std::string space;
  uint64_t peak_bytes = 0, capacity = 0;
  std::vector<Extent> extents;
  uint64_t bank_bytes = 0, bank_groups = 0;  // 0 where banks are not stretches, or there are no groups

  void fields(auto&& visit) {
    visit("space", space)("peak_bytes", peak_bytes)("capacity", capacity)("extents", extents);
    visit.unless_zero("bank_bytes", bank_bytes);
    visit.unless_zero("bank_groups", bank_groups);
  }
};

struct Activity {
  std::string name, kind;  // "work", "wait" or "set"
  uint32_t line = 0;

  void fields(auto&& visit) { visit("name", name)("kind", kind)("line", line); }
};

// One pipe of one core. Times are in cycles, and spans do not overlap.
struct Track {
  uint32_t core = 0;
  std::string pipe;
  std::vector<uint64_t> spans;  // in threes: the gap since the last span, the length, the activity

  void fields(auto&& visit) { visit("core", core)("pipe", pipe)("spans", spans); }
};

struct Timeline {
  std::vector<Activity> activities;
  std::vector<Track> tracks;
  std::vector<uint64_t> arrows;  // in fours: the track and time of a set, then of the wait that it ended

  void fields(auto&& visit) { visit("activities", activities)("tracks", tracks)("arrows", arrows); }
};

struct Profile {
  double time_us = 0, launch_us = 0;
  uint32_t clock_mhz = 0;
  bool calibrated = true;
  // The least time that the work needs at the chip's peak rates, on all its cores.
  double cube_floor_us = 0, vector_floor_us = 0, hbm_floor_us = 0;
  double l2_hit_rate = 0;
  std::vector<CoreProfile> cores;
  std::vector<PathShare> critical_path;
  std::vector<StallShare> stalls;
  std::vector<BufferUse> buffers;

  Timeline timeline;  // empty unless it was asked for
  std::vector<diag::Site> sites;

  void fields(auto&& visit) {
    visit("time_us", time_us)("launch_us", launch_us)("clock_mhz", clock_mhz)("calibrated", calibrated);
    visit("cube_floor_us", cube_floor_us)("vector_floor_us", vector_floor_us)("hbm_floor_us", hbm_floor_us);
    visit("l2_hit_rate", l2_hit_rate)("cores", cores)("critical_path", critical_path)("stalls", stalls);
    visit("buffers", buffers);
  }
};

// A mean over the cores of this kind; if `kind` is empty, over the kinds of core that used the pipe.
double mean_busy_us(const Profile& profile, size_t pipe, std::string_view kind = {});

}  // namespace jumar::timing
