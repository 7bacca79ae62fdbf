// Gather and scatter. The printed source defines `Element`, `index_count` and `loop_count` before this.

/// Filled, word by word, by picks.cpp.
struct Arguments {
  long long first_block;
  long long pass;
  long long count;       // Of threads that have work.
  long long block_size;  // The elements that one tuple of indices picks.
  Element* strided;
  Element* dense;
  long long* owners;  // For each tuple of indices that there could be, the last position that has it.
  struct {
    const long long* indices;
    long long extent;
    long long stride;
  } axis[index_count];
  struct {
    long long extent;
    long long stride;
  } loop[loop_count];
};

enum Pass { gather, clear_owners, find_owners, scatter };

extern "C" __global__ void __launch_bounds__(256) ricci_kernel(const __grid_constant__ Arguments arguments) {
  const long long thread = (arguments.first_block + blockIdx.x) * 256 + threadIdx.x;
  if (thread >= arguments.count) {
    return;
  }
  const long long position = thread / arguments.block_size;
  long long offset = 0;
  long long tuple = 0;
#pragma unroll
  for (int number = 0; number < index_count; ++number) {
    const auto& axis = arguments.axis[number];
    const long long given = axis.indices[position];
    const long long index = given < 0 ? given + axis.extent : given;
    offset += index * axis.stride;
    tuple = tuple * axis.extent + index;
  }
  long long within = thread - position * arguments.block_size;
#pragma unroll
  for (int number = loop_count - 1; number >= 0; --number) {
    const long long outer = number == 0 ? 0 : within / arguments.loop[number].extent;
    offset += (within - outer * arguments.loop[number].extent) * arguments.loop[number].stride;
    within = outer;
  }

  if (arguments.pass == gather) {
    arguments.dense[thread] = arguments.strided[offset];
  } else if (arguments.pass == clear_owners) {
    arguments.owners[tuple] = 0;
  } else if (arguments.pass == find_owners) {
    atomicMax(arguments.owners + tuple, position);
  } else if (arguments.owners[tuple] == position) {
    arguments.strided[offset] = arguments.dense[thread];
  }
}
