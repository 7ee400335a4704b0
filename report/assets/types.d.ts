// The page's data, as package report writes it, and what the untyped scripts offer to the typed ones.

/** Base64 of little-endian numbers. */
type Packed = string;
type Numbers = ArrayLike<number> & Iterable<number>;

interface Figure {
  picture?: string;
  width?: number;
  height?: number;
  layers?: object[];
  moved?: number[];
  places?: Packed;
}

interface Scale { label: string; low: string; high: string }
interface Stage { title: string; captions: string[]; frames: Figure[][]; items: number[]; scale?: Scale }

interface Column {
  label: string;
  levels?: string[];
  values: Float32Array;
}

interface Layer { points: Float32Array; faces?: Numbers }

interface Series {
  label: string;
  y: Float32Array;
  style: string;
  colour?: string;
}

interface PlotSpec {
  x: Numbers;
  series: Series[];
  xLabel: string;
  yLabel?: string;
  legendTitle?: string;
  /** Whether x counts items or rounds. */
  whole?: boolean;
}

interface Axis { at(value: number): number }

/** The part of a canvas's context that plots draw with. */
type Pen = Pick<CanvasRenderingContext2D, "fillStyle" | "globalAlpha" | "beginPath" | "moveTo" | "lineTo" | "arc" | "fill" | "fillRect">;

interface PlotElement extends HTMLElement {
  /** Whether mark i is item i. */
  linked: boolean;
  spec(): PlotSpec;
  draw(): void;
}

interface ShapeView extends HTMLCanvasElement {
  layers: Layer[];
  zoom: number;
  onpainted?: () => void;
}

type View = HTMLImageElement | ShapeView;

declare const page: {
  names: string[];
  captions: string[];
  flags: Record<number, string>;
  findings: { word: string; items: Packed }[];
  thumbnails: Record<number, Figure[]>;
  scale?: Scale;
  space?: { dim: number };
  sections: { kind: string; data: unknown }[];
};

// core.js
declare const itemCount: number;
declare const worstFirst: Int32Array;
declare const chosen: number;
declare const distinctColours: string[];
declare function unpack<T>(text: Packed | undefined, Type: new (buffer: ArrayBuffer) => T): T;
declare function el<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`, properties?: Partial<HTMLElementTagNameMap[Tag]>, ...children: unknown[]
): HTMLElementTagNameMap[Tag];
declare function range(n: number): number[];
declare function clamp(v: number, lo: number, hi: number): number;
declare function counted(n: number): string;
declare function cellText(column: Column, i: number): string;
declare function theme(name: string): string;
declare function levelColour(level: number): string;
declare function cssColour(rgb: number[]): string;
declare function along(stops: number[][], t: number): number[];
declare function onChoice(listener: (i: number) => void): void;
declare function choose(i: number): void;

// solid.js
declare function turned(points: Numbers, rotation: number[], side: number, zoom: number): Float32Array;
declare function spun(rotation: number[], yaw: number, pitch: number): number[];
declare function paintSolid(context: CanvasRenderingContext2D, view: ShapeView, rotation: number[]): void;

// figure.js
declare let rotation: number[];
declare const heatStops: number[][];
declare const wheelStops: number[][];
declare function unpackLayer(layer: object): Layer;
declare function paintFlat(context: CanvasRenderingContext2D, view: ShapeView): void;
declare function paintShape(view: ShapeView): void;
declare function repaint(views?: Iterable<Element>): void;
declare function zoomToFit(sets: Float32Array[]): number;
declare function shapeView(layers: Layer[], zoom: number): ShapeView;
declare function urlOf(figure: Figure): string;
declare function pictureView(figure: Figure, alt?: string): HTMLElement;
declare function captioned(view: HTMLElement, caption: string): HTMLElement;
declare function thumbnails(i: number): HTMLElement | undefined;

// plot.js
declare const tip: HTMLElement;
declare function drawAxes(pen: Pen, width: number, height: number, spec: PlotSpec): [Axis, Axis];
declare function drawSeries(pen: Pen, x: Numbers, series: Series, xs: Axis, ys: Axis): void;
declare function legendEntry(label: string, colour: string): HTMLElement;

// table.js
declare function filterTable(label: string, keep: (i: number) => boolean): void;
