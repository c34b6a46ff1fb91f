package io.github.executorguard.benchmarks.goodput;

import java.util.List;
import java.util.function.Function;

/** Draws goodput as SVG: a row of bars for each contender, a column for each shape. */
final class Plot {
  private static final int LEFT = 220;
  private static final int TOP = 96;
  private static final int COLUMN = 148;
  private static final int ROW = 26;

  /** One pixel for each percent. */
  private static final int BAR = 100;

  private final StringBuilder marks = new StringBuilder();

  private Plot() {}

  /** Draws a column for each of the shown races, and one for the worst of all. */
  static String draw(List<Race> shown, List<Race> all) {
    Plot plot = new Plot();
    plot.text(16, 28, "font-size='17' font-weight='bold'", "Tasks answered in time");
    plot.text(
        16,
        48,
        "fill='#57606a'",
        "Percent of the physical limit; higher is better."
            + (shown.isEmpty() ? "" : " Named shapes: " + setting(shown.getFirst().shape())));
    int y = TOP;
    for (Contender pool : Contender.values()) {
      plot.text(16, y + 13, pool.isPeer() ? "" : "font-weight='bold'", pool.title);
      y += ROW;
    }
    int x = LEFT;
    for (Race race : shown) {
      plot.column(x, race.shape().name(), pool -> race);
      x += COLUMN;
    }
    plot.column(x, "worst of " + all.size() + " shapes", pool -> Race.worstFor(pool, all));
    return """
    <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %1$d %2$d' width='%1$d' height='%2$d'
     font-family='Helvetica, Arial, sans-serif' font-size='13' fill='#1f2328' role='img'>
    <title>Tasks answered in time, as a percentage of the physical limit</title>
    <rect width='%1$d' height='%2$d' fill='#ffffff'/>
    %3$s</svg>
    """
        .formatted(Math.max(x + COLUMN + 8, 800), y + 8, plot.marks);
  }

  private static String setting(Shape shape) {
    return "%d threads, %d ms tasks, a %d ms timeout."
        .formatted(shape.threads(), shape.taskMillis(), shape.timeoutMillis());
  }

  private void column(int x, String heading, Function<Contender, Race> raceOf) {
    text(x, TOP - 12, "font-size='12' font-weight='bold'", heading);
    int y = TOP;
    for (Contender pool : Contender.values()) {
      long percent = Math.round(raceOf.apply(pool).of(pool).percent());
      bar(x, y, BAR, "#eef1f4");
      bar(x, y, Math.min(BAR, percent), pool.isPeer() ? "#8c959f" : "#0969da");
      text(x + BAR + 4, y + 13, "font-size='12'", Long.toString(percent));
      y += ROW;
    }
  }

  private void bar(int x, int y, long width, String colour) {
    marks.append(
        "<rect x='%d' y='%d' width='%d' height='17' fill='%s'/>\n".formatted(x, y, width, colour));
  }

  private void text(int x, int y, String style, String text) {
    marks.append("<text x='%d' y='%d' %s>%s</text>\n".formatted(x, y, style, text));
  }
}
