#include "formats/office/encryption.h"

#include <array>
#include <bit>
#include <pugixml.hpp>
#include <utility>

#include "base/encoding.h"
#include "formats/glib_object.h"
#include "formats/office/ciphers.h"

namespace aid::formats {
namespace {

constexpr std::uint64_t kFilePass = 0x2F;
constexpr std::uint64_t kBoundSheet = 0x85;
// In the header of a .doc file.
constexpr std::size_t kWordFlags = 11;
constexpr std::uint64_t kWordIsEncrypted = 0x01;
constexpr std::uint64_t kWordHasTableOne = 0x02;

// Here and below, a password is in UTF-16.
std::string stretched(const Hash& hash, Bytes salt, Bytes password, std::uint64_t turns) {
  std::string digest = hash(salt, password);
  for (std::uint64_t turn = 0; turn < turns; ++turn) {
    digest = hash(little_endian(turn, 4), digest);
  }
  return digest;
}

// What "standard" encryption and RC4 by CryptoAPI have in common, from the version on.
struct CryptoApiHeader {
  explicit CryptoApiHeader(Bytes info)
      : key_size(number_at(info, 28, 4) / 8),
        salt(slice(info, 16 + number_at(info, 8, 4), 16)),
        verifier(slice(info, 32 + number_at(info, 8, 4), 16)),
        digest(slice(info, 52 + number_at(info, 8, 4), 32)) {}

  std::size_t key_size;
  Bytes salt;
  Bytes verifier;
  Bytes digest;
};

PackageCipher standard_cipher(const CryptoApiHeader& header, Bytes password) {
  constexpr std::uint64_t kTurns = 50'000;
  const Hash sha1("SHA1");
  std::string last = sha1(stretched(sha1, header.salt, password, kTurns), little_endian(0, 4));
  last.resize(64);
  std::string key;
  for (const char pad : {'\x36', '\x5c'}) {
    std::string padded = last;
    std::ranges::transform(last, padded.begin(),
                           [&](char c) { return static_cast<char>(c ^ pad); });
    key += sha1(padded);
  }
  key = key.substr(0, header.key_size);
  if (!decrypt_aes(key, {}, header.digest)
           .starts_with(sha1(decrypt_aes(key, {}, header.verifier)))) {
    return {};
  }
  return [key](std::uint64_t /*number*/, Bytes segment) { return decrypt_aes(key, {}, segment); };
}

PackageCipher agile_cipher(Bytes xml, Bytes password) {
  // Ten times what Office asks for.
  constexpr std::uint64_t kMostTurns = 1'000'000;
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  const auto element_with = [&](const char* attribute, bool has_turns) {
    return document.find_node([&](pugi::xml_node node) {
      return !node.attribute(attribute).empty() && node.attribute("spinCount").empty() != has_turns;
    });
  };
  const auto bytes_of = [](pugi::xml_node node, const char* attribute) {
    return from_base64(node.attribute(attribute).value()).value_or("");
  };
  const pugi::xml_node of_data = element_with("saltValue", false);
  const pugi::xml_node of_key = element_with("encryptedKeyValue", true);
  const std::uint64_t turns = of_key.attribute("spinCount").as_ullong();
  if (turns > kMostTurns || of_data.attribute("cipherAlgorithm").value() != "AES"sv ||
      of_data.attribute("cipherChaining").value() != "ChainingModeCBC"sv) {
    return {};
  }

  const Hash hash(of_key.attribute("hashAlgorithm").value());
  const std::string salt = bytes_of(of_key, "saltValue");
  const std::string digest = stretched(hash, salt, password, turns);
  const auto unwrap = [&](Bytes purpose, const char* attribute) {
    std::string key = hash(digest, purpose);
    key.resize(std::min(of_key.attribute("keyBits").as_uint() / 8, 32U), '\x36');
    return decrypt_aes(key, salt, bytes_of(of_key, attribute));
  };
  const std::string verifier =
      unwrap("\xfe\xa7\xd2\x76\x3b\x4b\x9e\x79", "encryptedVerifierHashInput")
          .substr(0, salt.size());
  if (digest.empty() || !unwrap("\xd7\xaa\x0f\x6d\x30\x61\x34\x4e", "encryptedVerifierHashValue")
                             .starts_with(hash(verifier))) {
    return {};
  }
  return [key = unwrap("\x14\x6e\x0b\xe7\xab\xac\xd0\xd6", "encryptedKeyValue")
                    .substr(0, of_data.attribute("keyBits").as_uint() / 8),
          data_salt = bytes_of(of_data, "saltValue"),
          algorithm = std::string(of_data.attribute("hashAlgorithm").value())](std::uint64_t number,
                                                                               Bytes segment) {
    const std::string vector = Hash(algorithm)(data_salt, little_endian(number, 4));
    return vector.empty() ? "" : decrypt_aes(key, vector, segment);
  };
}

// Decrypts one byte, given its place in the stream and the size of its record.
using RecordCipher = std::function<char(char, std::size_t, std::size_t)>;

// RC4 starts anew, with another key, at each block of the stream.
RecordCipher rc4_cipher(std::function<std::string(std::uint64_t)> key_of, const Hash& hash,
                        Bytes verifier, Bytes digest, std::size_t block_size) {
  const std::string proof = rc4(key_of(0), std::string(verifier).append(digest));
  if (!slice(proof, verifier.size()).starts_with(hash(slice(proof, 0, verifier.size())))) {
    return {};
  }
  return [key_of = std::move(key_of), block_size, block = SIZE_MAX, pad = std::string()](
             char byte, std::size_t place, std::size_t /*record_size*/) mutable {
    if (std::exchange(block, place / block_size) != place / block_size) {
      pad = rc4(key_of(block), std::string(block_size, '\0'));
    }
    return static_cast<char>(byte ^ pad[place % block_size]);
  };
}

RecordCipher md5_cipher(Bytes header, Bytes password, std::size_t block_size) {
  const Hash md5("MD5");
  std::string repeated;
  for (int i = 0; i < 16; ++i) {
    repeated += md5(password).substr(0, 5).append(slice(header, 4, 16));
  }
  const auto key_of = [start = md5(repeated).substr(0, 5)](std::uint64_t block) {
    return Hash("MD5")(start, little_endian(block, 4));
  };
  return rc4_cipher(key_of, md5, slice(header, 20, 16), slice(header, 36, 16), block_size);
}

RecordCipher sha1_cipher(const CryptoApiHeader& header, Bytes password, std::size_t block_size) {
  const Hash sha1("SHA1");
  const auto key_of = [start = sha1(header.salt, password),
                       size = std::max<std::size_t>(header.key_size, 5)](std::uint64_t block) {
    std::string key = Hash("SHA1")(start, little_endian(block, 4)).substr(0, size);
    key.resize(size == 5 ? 16 : key.size());
    return key;
  };
  return rc4_cipher(key_of, sha1, header.verifier, header.digest, block_size);
}

RecordCipher either_rc4_cipher(Bytes header, Bytes password, std::size_t block_size) {
  return number_at(header, 2, 2) == 1 ? md5_cipher(header, password, block_size)
                                      : sha1_cipher(CryptoApiHeader(header), password, block_size);
}

// Excel 95's obfuscation. The record holds a key and a verifier, which the password alone decides.
RecordCipher xor_cipher(Bytes header) {
  static constexpr Bytes kOfDefaultPassword = "\x59\xb3\x0a\x9a";
  if (header != kOfDefaultPassword) {
    return {};
  }
  return [](char byte, std::size_t place, std::size_t record_size) {
    const std::size_t index = (place + record_size) % 16;
    const char letter = index < kBuiltInPassword.size() ? kBuiltInPassword[index] : '\xbb';
    const auto pad = static_cast<std::uint8_t>(letter ^ kOfDefaultPassword[index % 2]);
    return static_cast<char>(std::rotl(static_cast<std::uint8_t>(byte), 3) ^ std::rotl(pad, 2));
  };
}

RecordCipher cipher_of(Bytes file_pass, Bytes password) {
  if (file_pass.size() == 4 || number_at(file_pass, 0, 2) == 0) {
    return xor_cipher(slice(file_pass, file_pass.size() - 4));
  }
  return either_rc4_cipher(slice(file_pass, 2), password, 1024);
}

// From the record's header on. Empty if there is none.
Bytes find_file_pass(Bytes records) {
  constexpr std::uint64_t kEndOfGlobals = 0x0A;
  while (!records.empty() && number_at(records, 0, 2) != kFilePass) {
    records = number_at(records, 0, 2) == kEndOfGlobals
                  ? Bytes()
                  : slice(records, 4 + number_at(records, 2, 2));
  }
  return records;
}

}  // namespace

PackageCipher package_cipher(Bytes info, Bytes password) {
  const std::string wide = utf16_from_utf8(password);
  return number_at(info, 2, 2) == 4 ? agile_cipher(slice(info, 8), wide)
                                    : standard_cipher(CryptoApiHeader(info), wide);
}

bool is_encrypted_workbook(Bytes records) {
  return !find_file_pass(records).empty();
}

std::optional<std::string> decrypt_workbook(Bytes records, Bytes password) {
  // BOF, the records on locks and revisions, and InterfaceHdr.
  constexpr auto kNeverEncrypted =
      std::to_array<std::uint64_t>({0x809, 0x194, 0x195, 0x196, 0x138, 0xE1});
  const Bytes file_pass = find_file_pass(records);
  const std::size_t size_of_file_pass = number_at(file_pass, 2, 2);
  const RecordCipher cipher =
      cipher_of(slice(file_pass, 4, size_of_file_pass), utf16_from_utf8(password));
  if (!cipher) {
    return std::nullopt;
  }
  std::string plain(records);
  std::size_t at = records.size() - file_pass.size();
  // It becomes a record that means nothing, since others name places in the stream.
  plain.replace(at, 2, 2, '\0');
  for (at += 4 + size_of_file_pass; at < plain.size();) {
    const std::uint64_t kind = number_at(records, at, 2);
    const std::size_t size = number_at(records, at + 2, 2);
    const std::size_t end = std::min(at + 4 + size, plain.size());
    if (std::ranges::find(kNeverEncrypted, kind) == kNeverEncrypted.end()) {
      for (at += kind == kBoundSheet ? 8 : 4; at < end; ++at) {
        plain[at] = cipher(plain[at], at, size);
      }
    }
    at = end;
  }
  return plain;
}

bool is_encrypted_document(Bytes document) {
  return (number_at(document, kWordFlags, 1) & kWordIsEncrypted) != 0;
}

std::string table_stream_of(Bytes document) {
  return (number_at(document, kWordFlags, 1) & kWordHasTableOne) != 0 ? "1table" : "0table";
}

std::optional<WordStreams> decrypt_document(WordStreams streams, Bytes password) {
  constexpr std::size_t kPlainStart = 68;
  constexpr std::size_t kPlaceOfHeaderSize = 14;
  const std::size_t header_size = number_at(streams.document, kPlaceOfHeaderSize, 4);
  const RecordCipher cipher =
      either_rc4_cipher(slice(streams.table, 0, header_size), utf16_from_utf8(password), 512);
  if (!cipher || streams.document.size() < kPlainStart) {
    return std::nullopt;
  }
  for (const auto& [stream, start] :
       {std::pair(&streams.document, kPlainStart), std::pair(&streams.table, header_size),
        std::pair(&streams.data, std::size_t{0})}) {
    for (std::size_t at = start; at < stream->size(); ++at) {
      (*stream)[at] = cipher((*stream)[at], at, 0);
    }
  }
  streams.document[kWordFlags] ^= kWordIsEncrypted;
  streams.document.replace(kPlaceOfHeaderSize, 4, 4, '\0');
  return streams;
}

}  // namespace aid::formats
