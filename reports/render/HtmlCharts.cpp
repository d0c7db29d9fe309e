#include "reports/render/HtmlCharts.h"

#include "reports/render/Quoting.h"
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

std::string plotHtml(const Stats &stats, uint64_t Stats::Sample::*figure) {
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

  std::string svg = R"(<svg viewBox="0 0 580 150" role="img">)";
  for (int tick = 0; tick <= steps; ++tick)
    svg += formatv(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)"
                   R"(<text x="{3}" y="{4}" text-anchor="end">{5}</text>)",
                   kLeft, kRight, y(tick * step), kLeft - 8, y(tick * step) + 4,
                   groupedNumber(uint64_t(tick * step)));
  double unit = end < 300 ? 1 : end < 18000 ? 60 : 3600;
  double interval = tickStep(end / unit) * unit;
  for (int tick = 0; tick * interval <= end; ++tick)
    svg += formatv(
        R"(<text x="{0}" y="{1}" text-anchor="middle">{2} {3}</text>)",
        x(tick * interval), kBottom + 18, int64_t(tick * interval / unit),
        unit == 1    ? "s"
        : unit == 60 ? "min"
                     : "h");
  std::string points = formatv("{0},{1}", x(0), y(0));
  double last = 0;
  for (const Stats::Sample &sample : stats.history) {
    last = double(sample.*figure);
    points += formatv(" {0},{1}", x(sample.seconds), y(last));
  }
  points += formatv(" {0},{1}", x(end), y(last));
  svg += formatv(R"(<polygon points="{0} {1},{2}"/><polyline points="{0}"/>)",
                 points, x(end), y(0));
  return svg + "</svg>";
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

static std::string cellHtml(const Cell &cell) {
  llvm::StringRef style = "untried";
  for (const CellState &state : kStates)
    if (cell.total.*state.count > 0)
      style = state.style;
  return formatv(R"(<td class="{0}" title="{1}"></td>)", style,
                 markupText(llvm::StringRef(cell.tooltip).rtrim()));
}

std::string heatMapHtml(const Stats &stats) {
  std::string html = R"(<table class="heat"><thead><tr><th></th>)";
  std::vector<std::map<Element, Cell>> columns;
  for (Op op : allOps()) {
    std::map<Element, Cell> cells = cellsOf(op, stats);
    if (cells.empty())
      continue;
    columns.push_back(std::move(cells));
    html += formatv("<th><span>{0}</span></th>", nameOf(op));
  }
  html += "</tr></thead><tbody>\n";
  for (Element element : allElements()) {
    std::string line;
    for (const std::map<Element, Cell> &cells : columns)
      line +=
          cells.contains(element) ? cellHtml(cells.at(element)) : "<td></td>";
    if (llvm::StringRef(line).contains("class"))
      html += formatv("<tr><th>{0}</th>{1}</tr>\n", nameOf(element), line);
  }
  html +=
      R"(</tbody></table><div class="legend"><i class="untried"></i>not tried)";
  for (const CellState &state : kStates)
    html += formatv(R"(<i class="{0}"></i>{1})", state.style, state.label);
  return html + "</div>";
}

} // namespace tosafuzz
