#include "counting/feature_options.hpp"

#include <fmt/format.h>
#include <strings.h>

#include "base/command_line.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::counting {
namespace {

bool names_saf(const std::string& format) {
  const auto is = [&](const char* name) { return strcasecmp(format.c_str(), name) == 0; };
  if (is("SAF")) return true;
  if (is("GTF") || is("GFF") || is("GFF3")) return false;
  throw InputError(fmt::format("expected GTF, GFF or SAF, not '{}'", excerpt(format)));
}

void declare(CommandLine& line, FeatureOptions& options) {
  line.text("-a", "FILE", options.annotation_path, "the annotation");
  line.option("-F", "FORMAT", "GTF, GFF or SAF",
              [&](const std::string& format) { options.saf = names_saf(format); });
  line.option("-t", "TYPES", "the types of feature",
              [&](const std::string& list) { options.types = split_commas(list); });
  line.text("-g", "NAME", options.id_attribute, "the attribute that names a gene");
  line.flag("-f", options.row_per_feature, "count features, not genes");
  line.option("-s", "N", "0 for either strand, 1 for the feature's, 2 for the other",
              [&](const std::string& text) {
                options.strandedness = static_cast<Strandedness>(parse_integer(text, 0, 2));
              });
  line.flag("-O", options.all_overlaps, "count a read for every row that it overlaps");
  line.flag("--largestOverlap", options.largest_overlap, "choose the row that overlaps most");
  line.number("--minOverlap", options.min_overlap, "the fewest shared bases", 1);
  line.flag("-M", options.multi_mapping, "count reads with NH above 1");
  line.flag("--fraction", options.fraction, "share a read out, under -M and -O");
  line.number("-Q", options.min_mapq, "the lowest MAPQ", 0, 255);
  line.flag("--primary", options.primary_only, "leave out secondary records");
  line.flag("--ignoreDup", options.ignore_duplicates, "leave out duplicates");
  line.flag("-p", options.paired, "the reads are paired");
  line.flag("--countReadPairs", options.count_read_pairs, "count pairs, not mates");
  line.flag("-B", options.both_mapped, "leave out pairs with an unmapped mate");
  line.flag("-C", options.no_chimeras, "leave out chimeric pairs");
  line.ignored("-T", "N", "has no effect");

  line.refused("-o", "--counts names the table");
  line.refused(
      "-A,-D,-G,-J,-L,-P,-R,-d,-v,--Rpath,--byReadGroup,--donotsort,--extraAttributes,"
      "--fracOverlap,--fracOverlapFeature,--maxMOp,--nonOverlap,--nonOverlapFeature,"
      "--nonSplitOnly,--read2pos,--readExtension3,--readExtension5,--readShiftSize,"
      "--readShiftType,--splitOnly,--tmpDir,--verbose",
      "for that, write the alignments and run featureCounts on them");
}

}  // namespace

FeatureOptions parse_feature_options(const std::vector<std::string>& words) {
  FeatureOptions options;
  options.words = words;
  std::vector<const char*> argv{"featureCounts"};
  for (const std::string& word : words) argv.push_back(word.c_str());
  CommandLine line({"gpualign", "", ""}, "The options of featureCounts that --features takes.");
  declare(line, options);
  const auto others = line.parse(static_cast<int>(argv.size()), argv.data());
  if (others && !others->empty()) {
    throw InputError(
        fmt::format("'{}' is not an option; the annotation follows -a", excerpt(others->front())));
  }
  if (options.annotation_path.empty()) throw InputError("-a FILE must name the annotation");
  return options;
}

}  // namespace gpualign::counting
