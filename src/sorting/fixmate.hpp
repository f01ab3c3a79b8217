// samtools fixmate -m, on pieces that are prepared in any order.
//
// Neighbouring primary records of one name are joined two by two, so what happens to the first
// name in a piece depends on the pieces before it. Everything after that name does not.
//
// Fixed records are written each after its DuplicateKeys.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/byte_buffer.hpp"
#include "sorting/header.hpp"

namespace gpualign::sorting {

// What a piece leaves to be fixed in input order: usually two or three records.
struct PieceEdges {
  std::string head;       // everything before the second name
  bool has_body = false;  // there is a second name
  std::string tail;       // the record that waits for a mate at the end, if one does
};

class MateFixer {
 public:
  explicit MateFixer(std::span<const Header::Reference> references) : references_(references) {}

  // Thread-safe. Appends what lies between the piece's edges to `body`.
  [[nodiscard]] PieceEdges fix_body(std::string_view piece, ByteBuffer& body) const;

  // For each piece in input order. Appends the records that come before its body.
  void fix_edges(const PieceEdges& edges, ByteBuffer& out);
  // After the last piece.
  void finish(ByteBuffer& out);

 private:
  // Takes and gives the record that waits, which may be empty.
  std::string_view fix(std::string_view waiting, std::string_view records, ByteBuffer& out) const;

  std::span<const Header::Reference> references_;
  std::string waiting_;
};

}  // namespace gpualign::sorting
