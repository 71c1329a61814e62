import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent } from "react";
import type uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Bars } from "../../lib/bars.ts";
import { cut, formatBrief, formatCount, printable } from "../../lib/text.ts";
import { useTheme } from "../../lib/theme.ts";
import { formatDuration, formatTime, type Span } from "../../lib/time.ts";
import { colourOf, draw, type Drawing } from "./plot.ts";

interface Props {
  label: string;
  drawing: Drawing;
  height?: number;
  /** What the legend says while nothing is pointed at. */
  caption?: string;
  onZoom?: ((span: Span) => void) | undefined;
}

export function Chart({ label, drawing, height = 132, caption = "", onZoom }: Props) {
  const target = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [point, setPoint] = useState<number>();
  const theme = useTheme();
  const { x, names, series, width } = drawing;
  const zooms = onZoom !== undefined;
  const zoom = (from: number, to: number) => onZoom?.({ since: x[from], until: (x[to] ?? 0) + width });
  const onSelect = useEffectEvent(zoom);

  useEffect(() => {
    const element = target.current;
    if (!element) return;
    const drawn = draw(element, drawing, height, {
      onPoint: setPoint,
      onSelect: zooms ? (from, to) => onSelect(from, to) : undefined,
    });
    plot.current = drawn;
    const observer = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      drawn.destroy();
    };
  }, [drawing, height, theme, zooms]);

  const press = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Enter" && point !== undefined) zoom(point, point);
    if (!step || !plot.current || event.altKey) return;
    event.preventDefault();
    const next = Math.max(0, Math.min((point ?? -1) + step, x.length - 1));
    plot.current.setCursor({ left: plot.current.valToPos(plot.current.data[0][next] ?? 0, "x"), top: 1 });
  };

  const at = point === undefined ? undefined : x[point];
  const exact = drawing.format === formatBrief ? formatCount : drawing.format;
  return (
    <div
      className={zooms ? "chart zooms" : "chart"}
      role="group"
      aria-label={label}
      tabIndex={0}
      onKeyDown={press}
    >
      <div ref={target} style={{ height }} />
      <div className="legend" aria-live="polite">
        {series.map(({ label: name, values }, index) => {
          const value = at === undefined ? null : (values[point ?? 0] ?? null);
          return (
            <span key={index}>
              <i style={{ background: `var(${colourOf(drawing, index)})` }} />
              {printable(cut(name.replace(/^logs\./, ""), 40))} {value !== null && <b>{exact(value)}</b>}
            </span>
          );
        })}
        <span className="push faint">
          {at === undefined ? caption : names ? printable(cut(names[at] ?? "", 80)) : formatTime(at)}
        </span>
      </div>
    </div>
  );
}

type HistogramProps = Omit<Props, "drawing" | "caption"> & { bars: Bars; colour?: string };

export function Histogram({ bars, colour, ...rest }: HistogramProps) {
  const drawing = useMemo(
    (): Drawing => ({
      kind: "bars",
      x: bars.starts,
      width: bars.width,
      series: bars.series,
      format: formatBrief,
      colour,
    }),
    [bars, colour],
  );
  const caption = `${formatDuration(bars.width)} a bar${rest.onZoom ? " · drag or click to zoom" : ""}`;
  return <Chart drawing={drawing} caption={caption} {...rest} />;
}
