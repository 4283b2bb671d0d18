"use strict";

const PIPE_COLORS = {
  S: "#8792a2", V: "#2f9e62", M: "#d9622b", MTE1: "#b98a12", MTE2: "#4a7fd0", MTE3: "#8c5fd1", FIX: "#d0508f",
};

// The first index whose value is above `limit`.
function firstAbove(sorted, limit, from = 0) {
  let high = sorted.length;
  while (from < high) {
    const middle = (from + high) >>> 1;
    if (sorted[middle] > limit) high = middle;
    else from = middle + 1;
  }
  return from;
}

// Only the rows in view are drawn, and spans that share a pixel are drawn as one. So the cost of a frame
// depends on the size of the window and not on the number of instructions.
class Timeline {
  static ROW = 17;
  static AXIS = 20;
  static LABELS = 104;
  static MOST_ARROWS = 400;
  static FEWEST_CYCLES = 20;

  constructor(canvas, scroller, spacer, { onPick, onHover }) {
    Object.assign(this, { canvas, scroller, spacer, rows: [], arrows: [], from: 0, to: 1, isChosen: null });
    new ResizeObserver(() => this.draw()).observe(scroller);
    scroller.addEventListener("scroll", () => this.draw());
    canvas.addEventListener("wheel", (event) => {
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(event.deltaY / 300), this.timeAt(event.offsetX));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX);
      else return;
      event.preventDefault();
    }, { passive: false });
    addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
      if (ctrlKey || metaKey || target instanceof HTMLSelectElement) return;
      if (key === "+" || key === "=") this.zoom(0.5);
      if (key === "-") this.zoom(2);
    });
    canvas.addEventListener("keydown", ({ key }) => {
      if (key === "ArrowLeft" || key === "ArrowRight") this.pan(key === "ArrowLeft" ? -80 : 80);
    });
    let dragged = 0;
    canvas.addEventListener("pointerdown", () => (dragged = 0));
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons) {
        dragged += Math.abs(event.movementX);
        this.pan(-event.movementX);
      }
      onHover(event.buttons ? null : this.spanAt(event), event);
    });
    canvas.addEventListener("pointerleave", (event) => onHover(null, event));
    canvas.addEventListener("click", (event) => dragged < 4 && onPick(this.spanAt(event)));
  }

  load(profile) {
    const { tracks = [], arrows = [], activities = [] } = profile?.timeline ?? {};
    const rowOfTrack = new Map();
    Object.assign(this, { rows: [], arrows: [], activities, end: 1, clock: profile?.clock_mhz ?? 1, isChosen: null });
    tracks.forEach((track, index) => {
      const count = track.spans.length / 3;
      if (!count) return;
      const row = {
        core: profile.cores[track.core].name, pipe: track.pipe,
        starts: new Float64Array(count), ends: new Float64Array(count), activities: new Uint32Array(count),
        worked: new Float64Array(count + 1), // running total, for the shade of a crowded pixel
      };
      for (let span = 0, time = 0; span < count; span++) {
        const length = track.spans[3 * span + 1], activity = track.spans[3 * span + 2];
        row.starts[span] = time += track.spans[3 * span];
        row.ends[span] = time += length;
        row.activities[span] = activity;
        row.worked[span + 1] = row.worked[span] + (activities[activity].kind === "work" ? length : 0);
      }
      this.end = Math.max(this.end, row.ends[count - 1]);
      rowOfTrack.set(index, this.rows.push(row) - 1);
    });
    for (let index = 0; index < arrows.length; index += 4) {
      const row = this.rows[rowOfTrack.get(arrows[index + 2])];
      (row.arrowTimes ??= []).push(arrows[index + 3]);
      (row.arrowSources ??= []).push([rowOfTrack.get(arrows[index]), arrows[index + 1]]);
    }
    this.show(0, this.end);
  }

  get scale() { return (this.scroller.clientWidth - Timeline.LABELS) / (this.to - this.from); }
  timeAt(x) { return this.from + (x - Timeline.LABELS) / this.scale; }
  xOf(time) { return Timeline.LABELS + (time - this.from) * this.scale; }
  yOf(row) { return Timeline.AXIS + row * Timeline.ROW - this.scroller.scrollTop; }

  show(from, to) {
    const width = Math.min(Math.max(to - from, Timeline.FEWEST_CYCLES), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - width);
    this.to = this.from + width;
    this.draw();
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    factor = Math.max(factor, Timeline.FEWEST_CYCLES / (this.to - this.from));
    this.show(around + (this.from - around) * factor, around + (this.to - around) * factor);
  }

  pan(pixels) { this.show(this.from + pixels / this.scale, this.to + pixels / this.scale); }

  // Dims every span but those of the activities that `test` accepts; null shows all.
  choose(test) {
    const chosen = test && this.activities.map(test);
    this.isChosen = chosen?.includes(true) ? chosen : null;
    this.draw();
  }

  spanAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY - this.yOf(0)) / Timeline.ROW)];
    if (!row || offsetX < Timeline.LABELS || offsetY < Timeline.AXIS) return null;
    const span = firstAbove(row.ends, this.timeAt(offsetX));
    if (!(row.starts[span] <= this.timeAt(offsetX + 1))) return null;
    return {
      row, activity: this.activities[row.activities[span]],
      start: row.starts[span] / this.clock, length: (row.ends[span] - row.starts[span]) / this.clock,
    };
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.scroller;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.spacer.style.height = `${Math.max(Timeline.AXIS + this.rows.length * Timeline.ROW - height, 0)}px`;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    if (!this.rows.length) return pen.fillText("This launch has no timeline.", 4, Timeline.AXIS);
    const first = Math.floor(this.scroller.scrollTop / Timeline.ROW);
    const last = Math.min(first + Math.ceil(height / Timeline.ROW), this.rows.length);
    for (let index = first; index < last; index++) this.drawSpans(pen, this.rows[index], this.yOf(index), width);
    this.drawArrows(pen, first, last);
    this.drawLabels(pen, first, last, width, height);
    this.drawAxis(pen, width);
  }

  drawSpans(pen, row, y, width) {
    const scale = this.scale, height = Timeline.ROW - 3;
    let span = firstAbove(row.ends, this.from);
    while (span < row.starts.length && row.starts[span] < this.to) {
      const x = Math.max(this.xOf(row.starts[span]), Timeline.LABELS);
      const next = Math.max(firstAbove(row.ends, row.starts[span] + 1 / scale, span), span + 1);
      const extent = Math.max(Math.min(this.xOf(row.ends[next - 1]), width) - x, 0.3);
      const worked = (row.worked[next] - row.worked[span]) / (row.ends[next - 1] - row.starts[span]);
      const dimmed = this.isChosen && !this.isChosen[row.activities[span]];
      pen.globalAlpha = (worked || 0.9) * (dimmed ? 0.25 : 1);
      pen.fillStyle = worked ? PIPE_COLORS[row.pipe] : "#e6eaf0";
      pen.fillRect(x, y + 2, extent > 5 ? extent - 1 : extent, height);
      const { name } = this.activities[row.activities[span]];
      if (extent > 30 && pen.measureText(name).width < extent - 6) {
        pen.fillStyle = worked ? "#fff" : "#5c6878";
        pen.fillText(name, x + 3, y + 2 + height / 2);
      }
      span = next;
    }
    pen.globalAlpha = 1;
  }

  // From each set to the wait that it ended, once few enough are in view to tell apart.
  drawArrows(pen, first, last) {
    const inView = this.rows.slice(first, last).map(({ arrowTimes = [] }) => [firstAbove(arrowTimes, this.from), firstAbove(arrowTimes, this.to)]);
    if (inView.reduce((sum, [begin, end]) => sum + end - begin, 0) > Timeline.MOST_ARROWS) return;
    pen.strokeStyle = pen.fillStyle = "#1c2430b0";
    inView.forEach(([begin, end], offset) => {
      const row = this.rows[first + offset], y = this.yOf(first + offset + 0.5);
      for (let arrow = begin; arrow < end; arrow++) {
        const [source, time] = row.arrowSources[arrow], x = this.xOf(row.arrowTimes[arrow]);
        const back = source < first + offset ? -5 : 5;
        pen.stroke(new Path2D(`M${this.xOf(time)} ${this.yOf(source + 0.5)}L${x} ${y}`));
        pen.fill(new Path2D(`M${x} ${y}l-2.5 ${back}h5z`));
      }
    });
  }

  drawLabels(pen, first, last, width, height) {
    pen.clearRect(0, 0, Timeline.LABELS, height);
    for (let index = first; index < last; index++) {
      const row = this.rows[index], y = this.yOf(index), startsCore = row.core !== this.rows[index - 1]?.core;
      pen.fillStyle = "#c9d0da";
      if (startsCore) pen.fillRect(0, y, width, 1);
      pen.fillStyle = "#1c2430";
      if (startsCore || index === first) pen.fillText(row.core, 2, y + Timeline.ROW / 2 + 1);
      pen.fillText(row.pipe, 60, y + Timeline.ROW / 2 + 1);
    }
  }

  drawAxis(pen, width) {
    pen.clearRect(0, 0, width, Timeline.AXIS);
    const least = 90 / this.scale / this.clock, power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= least);
    pen.fillStyle = "#5c6878";
    for (let tick = Math.ceil(this.from / this.clock / step); tick * step * this.clock < this.to; tick++) {
      const x = this.xOf(tick * step * this.clock);
      pen.fillRect(x, 4, 1, Timeline.AXIS - 4);
      pen.fillText(`${+(tick * step).toPrecision(9)} µs`, x + 4, 9);
    }
  }
}
