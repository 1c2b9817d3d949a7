using System;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Text.RegularExpressions;

namespace Crumple.Tests
{
    internal static class AxesTests
    {
        private static readonly (string Name, Axes Axes)[] Engines = { ("Unity", Axes.Unity), ("Unreal", Axes.Unreal), ("Godot", Axes.Godot) };

        public static void AxesAreThoseOfTheManualsTable()
        {
            string[][] rows = File.ReadLines(Path.Combine(Runner.Setting("ROOT"), "docs", "guides", "drawing.md"))
                .SkipWhile(line => line != "## Engines")
                .Where(line => line.StartsWith('|'))
                .Select(line => line.Split('|').Select(cell => cell.Trim()).ToArray())
                .ToArray();
            var given = new Vector3(2, 3, 5);
            foreach ((string name, Axes axes) in Engines)
            {
                string Cell(string row) => rows.Single(cells => cells[1].StartsWith(row, StringComparison.Ordinal))[Array.IndexOf(rows[0], name)];
                Check.Equal(new Vector4(axes.Position(new Double3(2, 3, 5)), 0), Evaluate(Cell("Position")), name);
                Check.Equal(new Vector4(axes.Offset(given), 0), Evaluate(Cell("Position")), name);
                Check.Equal(new Vector4(axes.Direction(given), 0), Evaluate(Cell("Normal")), name);
                Check.Equal(new Vector4(axes.AngularVelocity(given), 0), Evaluate(Cell("Angular velocity")), name);
                Quaternion turn = axes.Rotation(new Quaternion(given, 7));
                Check.Equal(new Vector4(turn.X, turn.Y, turn.Z, turn.W), Evaluate(Cell("Rotation")), name);
                Check.Equal(new Vector4(axes.Uv(new Vector2(0.125f, 0.25f)), 0, 0), Evaluate(Cell("UV")), name);
                Check.Equal(axes.ReversesTriangles ? "Reversed" : "As they are", Cell("A triangle's indices"), name);
                Vector3 forward = axes.Direction(Vector3.UnitZ);
                Check.Equal(forward == Vector3.UnitZ ? "+Z" : forward == Vector3.UnitY ? "+Y" : "", Cell("A vehicle faces")[..2], name);
            }
        }

        public static void APlacedPointIsTheSameInEveryEngineFarFromTheOrigin()
        {
            var random = new Random(1);
            float Next() => (float)random.NextDouble() * 4 - 2;
            var origin = new Double3(130_000.25, 10, -130_000.5);
            for (int trial = 0; trial < 200; trial++)
            {
                var point = new Vector3(Next(), Next(), Next());
                Quaternion rotation = Quaternion.Normalize(new Quaternion(Next(), Next(), Next(), Next()));
                Double3 position = origin + new Vector3(Next(), Next(), Next());
                foreach ((string name, Axes axes) in Engines.Append(("glTF", Axes.Gltf)))
                {
                    Vector3 inEngine = axes.Position(position, origin) + Vector3.Transform(axes.Offset(point), axes.Rotation(rotation));
                    Check.Near((axes.Place(inEngine, origin) - (position + Vector3.Transform(point, rotation))).Length(), 0, 1e-5, name);
                }
            }
        }

        /// <summary>Such as "100 × (x, z, y)" or "(u, 1 - v)".</summary>
        private static Vector4 Evaluate(string cell)
        {
            float[] letters = { 2, 3, 5, 7, 0.125f, 0.25f };
            float[] terms = Regex.Matches(cell, "(1 - |-)?([xyzwuv])")
                .Select(term => (term.Groups[1].Value.Length > 1 ? 1 : 0) + (term.Groups[1].Success ? -1 : 1) * letters["xyzwuv".IndexOf(term.Groups[2].Value[0])])
                .Concat(new float[2])
                .ToArray();
            return new Vector4(terms[0], terms[1], terms[2], terms[3]) * (cell.StartsWith("100 ×", StringComparison.Ordinal) ? 100 : 1);
        }
    }
}
