#include "cuda/index/device_index.hpp"

#include <algorithm>

#include "cuda/index/dense_samples.hpp"
#include "cuda/runtime/time_slice.cuh"

namespace gpualign::cuda {
namespace {

// A fortieth of what an H100's processor manages, so that any card keeps to --kernel-ms.
constexpr double kKmersPerProcessorMs = 2000;

template <typename Row>
__global__ void extend_kmers(const __grid_constant__ IndexView index,
                             const __grid_constant__ BwtView bwt, Range<Row>* tables, u32 length,
                             u32 first, u32 end) {
  const u32 shorter = first + thread_number();
  if (shorter < end) index.extend_kmer(bwt, tables, length, shorter);
}

}  // namespace

DeviceIndex::DeviceIndex(Device& device, const IndexImage& image, DerivedTables derived,
                         unsigned threads)
    : device_(device), staging_(device, IndexImage::kPieceBytes) {
  view_ = image.load([this](std::size_t bytes) { return allocate(bytes, "the index"); },
                     [this](void* destination, std::size_t bytes, const IndexImage::Fill& fill) {
                       staging_.upload(destination, bytes, fill);
                     },
                     threads);
  for (BwtView& bwt : view_.halves) {
    if (bwt.blocks == nullptr) continue;
    if (view_.large) {
      add_kmer_tables<u64>(bwt, derived.kmer_length);
    } else {
      add_kmer_tables<u32>(bwt, derived.kmer_length);
    }
    if (derived.dense_samples && bwt.sample_shift > kDenseShift &&
        can_derive_dense_samples(view_, bwt)) {
      const IndexFiles& files = image.files();
      add_dense_samples(bwt, &bwt == &view_.halves[0] ? files.forward : files.mirror.value());
    }
  }
  view_.kmer_length = derived.kmer_length;
}

void* DeviceIndex::allocate(std::size_t bytes, const char* purpose) {
  return tables_.emplace_back(device_, bytes, purpose).data();
}

void DeviceIndex::add_dense_samples(BwtView& bwt, const IndexHalf& half) {
  void* dense = allocate(dense_sample_bytes(view_.text_length, view_.large), "denser samples");
  if (!derive_dense_samples(device_, view_, bwt, dense, kDenseShift)) {
    half.refuse_samples();
  }
  bwt.samples = dense;
  bwt.sample_shift = kDenseShift;
}

template <typename Row>
void DeviceIndex::add_kmer_tables(BwtView& bwt, u32 longest) {
  auto* tables =
      static_cast<Range<Row>*>(allocate(view_.kmer_table_bytes(longest), "k-mer tables"));
  const auto kernel = extend_kmers<Row>;
  static_cast<void>(device_.resident_blocks(reinterpret_cast<const void*>(kernel), kBlockThreads));
  const auto per_launch = static_cast<u32>(std::clamp(
      kKmersPerProcessorMs * device_.kernel_ms() * device_.properties().multiProcessorCount,
      double{kBlockThreads}, 1e9));
  for (u32 length = 1; length <= longest; ++length) {
    const u32 count = u32{1} << 2 * (length - 1);
    for (u32 first = 0; first < count; first += per_launch) {
      const u32 part = std::min(per_launch, count - first);
      device_.launch("extend_kmers", [&](cudaStream_t stream) {
        kernel<<<(part + kBlockThreads - 1) / kBlockThreads, kBlockThreads, 0, stream>>>(
            view_, bwt, tables, length, first, first + part);
      });
    }
  }
  bwt.kmers = tables;
}

}  // namespace gpualign::cuda
