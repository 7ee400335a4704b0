// A small z-buffer renderer for surfaces and points in space. Unlike WebGL it needs no graphics
// driver, and has no limit on the number of views in a page.

// turned returns points after a row-major 3x3 rotation, in pixels, with z towards the viewer.
function turned(points, m, side, zoom) {
  const out = new Float32Array(points.length), scale = (side * zoom) / 2;
  for (let i = 0; i < points.length; i += 3) {
    const x = points[i], y = points[i + 1], z = points[i + 2];
    out[i] = side / 2 + scale * (m[0] * x + m[1] * y + m[2] * z);
    out[i + 1] = side / 2 - scale * (m[3] * x + m[4] * y + m[5] * z);
    out[i + 2] = scale * (m[6] * x + m[7] * y + m[8] * z);
  }
  return out;
}

// lit returns each vertex's colour under a lamp above and left of the viewer. Both sides are lit.
function lit(p, faces, colours) {
  const normals = new Float32Array(p.length);
  for (let f = 0; f < faces.length; f += 3) {
    const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
    for (let d = 0; d < 3; d++) {
      const u = (d + 1) % 3, v = (d + 2) % 3;
      const n = (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]) - (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]);
      normals[a + d] += n;
      normals[b + d] += n;
      normals[c + d] += n;
    }
  }
  const shaded = new Float32Array(p.length);
  for (let i = 0; i < p.length; i += 3) {
    const x = normals[i], y = normals[i + 1], z = normals[i + 2];
    const unit = (z < 0 ? -1 : 1) / (Math.sqrt(x * x + y * y + z * z) || 1);
    const lamp = Math.max(0, (-0.42 * x - 0.56 * y + 0.71 * z) * unit);
    const light = 0.34 + 0.2 * z * unit + 0.54 * lamp, gleam = 26 * lamp ** 24;
    for (let c = 0; c < 3; c++) shaded[i + c] = colours[i + c] * light + gleam;
  }
  return shaded;
}

function fillTriangles({ data, width: side }, depth, p, faces, rgb) {
  for (let f = 0; f < faces.length; f += 3) {
    const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
    const ax = p[a], ay = p[a + 1], bx = p[b] - ax, by = p[b + 1] - ay, cx = p[c] - ax, cy = p[c + 1] - ay;
    const perArea = 1 / (bx * cy - by * cx);
    const left = Math.max(0, Math.ceil(ax + Math.min(0, bx, cx))), right = Math.min(side - 1, ax + Math.max(0, bx, cx));
    const top = Math.max(0, Math.ceil(ay + Math.min(0, by, cy))), bottom = Math.min(side - 1, ay + Math.max(0, by, cy));
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const v = ((x - ax) * cy - (y - ay) * cx) * perArea, w = ((y - ay) * bx - (x - ax) * by) * perArea, u = 1 - v - w;
        if (!(u > -1e-5 && v > -1e-5 && w > -1e-5)) continue;
        const at = y * side + x, z = u * p[a + 2] + v * p[b + 2] + w * p[c + 2];
        if (z <= depth[at]) continue;
        depth[at] = z;
        for (let k = 0; k < 3; k++) data[4 * at + k] = u * rgb[a + k] + v * rgb[b + k] + w * rgb[c + k];
        data[4 * at + 3] = 255;
      }
    }
  }
}

function fillBalls({ data, width: side }, depth, p, rgb, radius) {
  for (let i = 0; i < p.length; i += 3) {
    const right = Math.min(side - 1, p[i] + radius), bottom = Math.min(side - 1, p[i + 1] + radius);
    for (let y = Math.max(0, Math.ceil(p[i + 1] - radius)); y <= bottom; y++) {
      for (let x = Math.max(0, Math.ceil(p[i] - radius)); x <= right; x++) {
        const height = Math.sqrt(1 - ((x - p[i]) ** 2 + (y - p[i + 1]) ** 2) / radius ** 2);
        const at = y * side + x, z = p[i + 2] + radius * (height + 1);
        if (!(z > depth[at])) continue;
        depth[at] = z;
        for (let k = 0; k < 3; k++) data[4 * at + k] = rgb[i + k] * (0.7 + 0.3 * height);
        data[4 * at + 3] = 255;
      }
    }
  }
}

function paintSolid(context, { layers, zoom }, rotation) {
  const side = context.canvas.width;
  const image = context.createImageData(side, side), depth = new Float32Array(side * side).fill(-Infinity);
  for (const { style, points, faces, colours } of layers) {
    const p = turned(points, rotation, side, zoom);
    if (faces) fillTriangles(image, depth, p, faces, lit(p, faces, colours));
    else fillBalls(image, depth, p, colours, dotRadius(side, points.length / 3, style));
  }
  context.putImageData(image, 0, 0);
}

// spun returns rotation m followed by turns about the screen's vertical and horizontal axes.
function spun(m, yaw, pitch) {
  const cy = Math.cos(yaw), sy = Math.sin(yaw), cp = Math.cos(pitch), sp = Math.sin(pitch);
  const r = [cy, 0, sy, sp * sy, cp, -sp * cy, -cp * sy, sp, cp * cy];
  return m.map((_, k) => range(3).reduce((sum, j) => sum + r[k - (k % 3) + j] * m[3 * j + (k % 3)], 0));
}
