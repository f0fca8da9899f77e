#pragma once

namespace aid {

// A base for objects that others point to, which therefore must stay where they are.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned(Pinned&&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  Pinned& operator=(Pinned&&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

// A base for abstract classes.
class Interface : Pinned {
 public:
  Interface() = default;
  virtual ~Interface() = default;
};

}  // namespace aid
