#pragma once

// The two commands that show documents to a model. Each returns its labelled result or throws `Fault`.

#include "monitor/walk.hpp"

namespace coatcheck {

/// `schema` is undefined for a string.
Task<Value> ask_reader(Walk& walk, Value documents, Value question, Value schema);

/// Has a model write a plan of its own for `task`, and runs it. `options` is undefined or `{ tools }`.
Task<Value> delegate(Walk& walk, Value documents, Value task, Value options);

}  // namespace coatcheck
