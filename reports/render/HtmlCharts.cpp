#include "reports/render/HtmlCharts.h"

#include "tosa/spec/Operators.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::formatv;

namespace tosafuzz {

std::string groupedNumber(uint64_t number) { return formatv("{0:N}", number); }

std::string durationText(double seconds) {
  auto [amount, unit] = seconds < 120    ? std::pair(seconds, " s")
                        : seconds < 7200 ? std::pair(seconds / 60, " min")
                                         : std::pair(seconds / 3600, " h");
  std::string text = formatv(amount < 10 ? "{0:F1}" : "{0:F0}", amount);
  if (text.ends_with(".0"))
    text.resize(text.size() - 2);
  return text + unit;
}

/// The 1, 2 or 5 times a power of ten that cuts `range` into at most 5 parts.
static double tickStep(double range) {
  for (double power = 1;; power *= 10)
    for (double step : {power, 2 * power, 5 * power})
      if (!(range > 5 * step))
        return step;
}

TemplateData plotOf(const Stats &stats, uint64_t Stats::Sample::*figure) {
  constexpr double kLeft = 52, kRight = 560, kTop = 8, kBottom = 128;
  double end = std::max(stats.seconds, 1.0), highest = 1;
  for (const Stats::Sample &sample : stats.history) {
    end = std::max(end, sample.seconds);
    highest = std::max(highest, double(sample.*figure));
  }
  double step = tickStep(highest);
  int steps = int(std::ceil(highest / step));
  auto x = [&](double time) { return kLeft + (kRight - kLeft) * time / end; };
  auto y = [&](double value) {
    return kBottom - (kBottom - kTop) * value / (step * steps);
  };

  TemplateData levels, times;
  for (int tick = 0; tick <= steps; ++tick)
    levels.push_back({{"y", y(tick * step)},
                      {"label", groupedNumber(uint64_t(tick * step))}});
  auto [unit, unitName] = end < 300     ? std::pair(1.0, " s")
                          : end < 18000 ? std::pair(60.0, " min")
                                        : std::pair(3600.0, " h");
  double interval = tickStep(end / unit) * unit;
  for (int tick = 0; tick * interval <= end; ++tick)
    times.push_back({{"x", x(tick * interval)},
                     {"label", std::to_string(int64_t(tick * interval / unit)) +
                                   unitName}});
  std::string points = formatv("{0},{1}", x(0), y(0));
  double last = 0;
  for (const Stats::Sample &sample : stats.history) {
    last = double(sample.*figure);
    points += formatv(" {0},{1}", x(sample.seconds), y(last));
  }
  points += formatv(" {0},{1}", x(end), y(last));
  return {{"left", kLeft},    {"right", kRight}, {"bottom", kBottom},
          {"levels", levels}, {"times", times},  {"points", points}};
}

namespace {

struct Cell {
  Stats::RowCounts total;
  /// A line per row.
  std::string tooltip;
};

struct CellState {
  llvm::StringLiteral style;
  llvm::StringLiteral label;
  uint64_t Stats::RowCounts::*count;
};

} // namespace

/// A cell takes the last state that any of its cases had.
static constexpr CellState kStates[] = {
    {"tried", "tried", &Stats::RowCounts::tried},
    {"tight", "tightly checked", &Stats::RowCounts::tight},
    {"unlowerable", "not lowerable", &Stats::RowCounts::notLowerable},
    {"failing", "failing", &Stats::RowCounts::failing}};

/// By the type of the first operand, or else of the result.
static std::map<Element, Cell> cellsOf(Op op, const Stats &stats) {
  std::map<Element, Cell> cells;
  auto counted = stats.rows.find(nameOf(op).str());
  for (const Row &row : infoOf(op).rows) {
    std::string name = toString(op, row);
    bool seen = counted != stats.rows.end() && counted->second.contains(name);
    if (!seen && row.isBeyondSpec())
      continue;
    // The condition of a select says nothing of its row.
    bool byResult = row.operands.empty() || op == Op::Select;
    Cell &cell = cells[byResult ? row.result : row.operands.front()];
    Stats::RowCounts counts =
        seen ? counted->second.at(name) : Stats::RowCounts();
    cell.tooltip += nameOf(op).str() + " " + name;
    llvm::StringRef separator = ": ";
    for (const CellState &state : kStates) {
      cell.total.*state.count += counts.*state.count;
      cell.tooltip += formatv("{0}{1:N} {2}", std::exchange(separator, ", "),
                              counts.*state.count, state.label);
    }
    cell.tooltip += '\n';
  }
  return cells;
}

static TemplateData cellData(const Cell &cell) {
  llvm::StringRef style = "untried";
  for (const CellState &state : kStates)
    if (cell.total.*state.count > 0)
      style = state.style;
  return {{"style", style}, {"tooltip", llvm::StringRef(cell.tooltip).rtrim()}};
}

TemplateData heatMapOf(const Stats &stats) {
  TemplateData map;
  std::vector<std::map<Element, Cell>> columns;
  for (Op op : allOps()) {
    std::map<Element, Cell> cells = cellsOf(op, stats);
    if (cells.empty())
      continue;
    columns.push_back(std::move(cells));
    map["operators"].push_back(nameOf(op));
  }
  for (Element element : allElements()) {
    TemplateData cells;
    bool used = false;
    for (const std::map<Element, Cell> &column : columns) {
      used |= column.contains(element);
      cells.push_back(column.contains(element) ? cellData(column.at(element))
                                               : TemplateData{{"style", ""}});
    }
    if (used)
      map["rows"].push_back({{"element", nameOf(element)}, {"cells", cells}});
  }
  for (const CellState &state : kStates)
    map["legend"].push_back({{"style", state.style}, {"label", state.label}});
  return map;
}

} // namespace tosafuzz
