#include "formats/compression/decoders.h"

#include <brotli/decode.h>
#include <bzlib.h>
#include <lzma.h>
#include <zstd.h>

#include <array>
#include <memory>
#include <span>
#include <string>

#include "base/interface.h"
#include "base/units.h"

// The libraries are called directly because libarchive's filters do not say where a stream ends,
// skip gzip's checksum, and unwrap nested streams without showing the layers between.
namespace aid::formats {
namespace {

constexpr unsigned kWindowBits = 28;
constexpr std::uint64_t kLargestWindow = 1U << kWindowBits;

enum class State : std::uint8_t { kGoing, kEnded, kBroken, kOutOfMemory };

struct Step {
  State state = State::kBroken;
  std::size_t input_left = 0;
  std::size_t room_left = 0;
};

State state_of(bool ended, bool going) {
  if (ended) {
    return State::kEnded;
  }
  return going ? State::kGoing : State::kBroken;
}

class Decoder : public Interface {
 public:
  virtual Step step(Bytes input, std::span<unsigned char> room) = 0;
};

class Inflater final : public Decoder {
 public:
  explicit Inflater(int window_bits) { inflateInit2(&stream_, window_bits); }
  ~Inflater() override { inflateEnd(&stream_); }

  Step step(Bytes input, std::span<unsigned char> room) override {
    stream_.next_in = const_cast<unsigned char*>(unsigned_data(input));
    stream_.avail_in = static_cast<unsigned>(input.size());
    stream_.next_out = room.data();
    stream_.avail_out = static_cast<unsigned>(room.size());
    const int code = inflate(&stream_, Z_NO_FLUSH);
    return {state_of(code == Z_STREAM_END, code == Z_OK), stream_.avail_in, stream_.avail_out};
  }

 private:
  z_stream stream_{};
};

class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() { BZ2_bzDecompressInit(&stream_, 0, 0); }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  Step step(Bytes input, std::span<unsigned char> room) override {
    stream_.next_in = const_cast<char*>(input.data());
    stream_.avail_in = static_cast<unsigned>(input.size());
    stream_.next_out = reinterpret_cast<char*>(room.data());
    stream_.avail_out = static_cast<unsigned>(room.size());
    const int code = BZ2_bzDecompress(&stream_);
    return {state_of(code == BZ_STREAM_END, code == BZ_OK), stream_.avail_in, stream_.avail_out};
  }

 private:
  bz_stream stream_{};
};

class LzmaDecoder final : public Decoder {
 public:
  // The process's own cap bounds the memory. After a failed start, lzma_code fails too.
  explicit LzmaDecoder(Codec codec) {
    if (codec == Codec::kXz) {
      std::ignore = lzma_stream_decoder(&stream_, UINT64_MAX, 0);
    } else if (codec == Codec::kLzip) {
      std::ignore = lzma_lzip_decoder(&stream_, UINT64_MAX, 0);
    } else {
      std::ignore = lzma_alone_decoder(&stream_, UINT64_MAX);
    }
  }
  ~LzmaDecoder() override { lzma_end(&stream_); }

  Step step(Bytes input, std::span<unsigned char> room) override {
    stream_.next_in = unsigned_data(input);
    stream_.avail_in = input.size();
    stream_.next_out = room.data();
    stream_.avail_out = room.size();
    const lzma_ret code = lzma_code(&stream_, LZMA_RUN);
    return {code == LZMA_MEM_ERROR ? State::kOutOfMemory
                                   : state_of(code == LZMA_STREAM_END, code == LZMA_OK),
            stream_.avail_in, stream_.avail_out};
  }

 private:
  lzma_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() { ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, kWindowBits); }
  ~ZstdDecoder() override { ZSTD_freeDCtx(state_); }

  Step step(Bytes input, std::span<unsigned char> room) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const std::size_t code = ZSTD_decompressStream(state_, &to, &from);
    return {state_of(code == 0, ZSTD_isError(code) == 0), from.size - from.pos, to.size - to.pos};
  }

 private:
  ZSTD_DCtx* state_ = ZSTD_createDCtx();
};

class BrotliDecoder final : public Decoder {
 public:
  ~BrotliDecoder() override { BrotliDecoderDestroyInstance(state_); }

  Step step(Bytes input, std::span<unsigned char> room) override {
    Step step{.input_left = input.size(), .room_left = room.size()};
    const unsigned char* from = unsigned_data(input);
    unsigned char* to = room.data();
    const auto code = BrotliDecoderDecompressStream(state_, &step.input_left, &from,
                                                    &step.room_left, &to, nullptr);
    step.state =
        state_of(code == BROTLI_DECODER_RESULT_SUCCESS, code != BROTLI_DECODER_RESULT_ERROR);
    return step;
  }

 private:
  BrotliDecoderState* state_ = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
};

std::unique_ptr<Decoder> decoder_for(Codec codec) {
  constexpr int kGzipFraming = 16;
  switch (codec) {
    case Codec::kDeflate:
      return std::make_unique<Inflater>(-MAX_WBITS);
    case Codec::kZlib:
      return std::make_unique<Inflater>(MAX_WBITS);
    case Codec::kGzip:
      return std::make_unique<Inflater>(MAX_WBITS + kGzipFraming);
    case Codec::kBzip2:
      return std::make_unique<Bzip2Decoder>();
    case Codec::kZstd:
      return std::make_unique<ZstdDecoder>();
    case Codec::kBrotli:
      return std::make_unique<BrotliDecoder>();
    default:
      return std::make_unique<LzmaDecoder>(codec);
  }
}

// A header may ask for a window of gigabytes, and a stream needs no more than it has put out.
void narrow_window(Codec codec, std::string& header) {
  constexpr unsigned kSingleSegment = 0x20;
  constexpr unsigned kZstdWindow = (kWindowBits - 10) << 3U;
  const std::uint64_t flags = number_at(header, 4, 1);
  if (codec == Codec::kLzma && number_at(header, 1, 4) > kLargestWindow) {
    header.replace(1, 4, "\0\0\0\x10"sv);
  } else if (codec == Codec::kZstd && (flags & kSingleSegment) == 0 &&
             number_at(header, 5, 1) > kZstdWindow) {
    header[5] = static_cast<char>(kZstdWindow);
  } else if (codec == Codec::kZstd && (flags & kSingleSegment) != 0 && flags >> 7U != 0) {
    // Its window is its declared size, which here has four bytes or eight.
    header[4] = static_cast<char>(flags ^ kSingleSegment);
    header.insert(5, 1, static_cast<char>(kZstdWindow));
  }
}

}  // namespace

Decoded decode(Codec codec, Bytes input, const Sink& sink, Bytes header) {
  static std::array<unsigned char, 64 * kKiB> room;
  const auto decoder = decoder_for(codec);
  Bytes rest = input;
  std::string start(header);
  if (codec == Codec::kZstd || codec == Codec::kLzma) {
    constexpr std::size_t kWithWindow = 6;
    start += slice(input, 0, kWithWindow);
    rest = slice(input, kWithWindow);
    narrow_window(codec, start);
  }
  header = start;
  std::uint64_t total = 0;
  while (true) {
    Bytes& source = header.empty() ? rest : header;
    const Bytes offered = slice(source, 0, kMiB);
    const Step step = decoder->step(offered, room);
    const std::size_t taken = offered.size() - step.input_left;
    const Bytes made(reinterpret_cast<const char*>(room.data()), room.size() - step.room_left);
    source.remove_prefix(taken);
    total += made.size();
    const bool wanted = made.empty() || sink(made);
    if (!wanted || step.state != State::kGoing || (taken == 0 && made.empty())) {
      return {.whole = wanted && step.state == State::kEnded,
              .consumed = input.size() - rest.size(),
              .lacks_memory = step.state == State::kOutOfMemory ||
                              (step.state == State::kBroken && total >= kLargestWindow)};
    }
  }
}

}  // namespace aid::formats
