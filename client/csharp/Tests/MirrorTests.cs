using System;
using System.Linq;
using System.Numerics;
using System.Threading;

namespace Crumple.Tests
{
    internal static class MirrorTests
    {
        public static void AnEngineFollowsBreaksDentsGlassAndAChangeOfScene()
        {
            using var session = new Session();
            using var client = new Client(session.Token());
            var engine = new FakeEngine();
            using var mirror = SceneMirror.Create(client.View, engine, Axes.Unity);
            void Until(string goal, Func<bool> isReached) => client.Until(goal, () =>
            {
                mirror.Update();
                engine.CheckIsUnityCopyOf(client.View, mirror.Origin);
                return isReached();
            });

            Until("all is drawn", () => engine.Effects[(int)EffectMaterial.Cloth].IndexCount > 0 && engine.Images.Count == 1);
            Check.Equal(engine.Materials.Single(material => material.Image != null).Name, "planks");
            Check.Equal(engine.Images.Single().Bytes[1], (byte)'P');

            client.Say("crack");
            Until("the cracked pane is hidden", () => engine.Instances.Any(each => !each.IsVisible));
            Check.That(engine.Effects[(int)EffectMaterial.Glass].IndexCount > 0, "the effects draw it");
            Check.That(engine.Instances.All(each => each.IsVisible || each.Material.Name == "glass"), "its frame is still shown");
            client.Say("mend");
            Until("it is whole again", () => engine.Instances.All(each => each.IsVisible) && engine.Effects[(int)EffectMaterial.Glass].IndexCount == 0);

            client.Say("dent");
            Until("the car is dented", () => engine.Meshes.Any(mesh => mesh.IsDented));
            mirror.Origin = new Double3(100, 0, 0);
            client.SetInput(new Input { Throttle = 1 });
            uint wall = client.View.IdOf("wall");
            Until("the wall is in pieces", () => engine.Instances.Any(each => each.Drawable.Entity == wall && each.Drawable.Kind == DrawableKind.Group));
            FakeEngine.Mesh cloth = engine.Effects[(int)EffectMaterial.Cloth];
            Check.Near(cloth.Sum.X / cloth.VertexCount, 120, 3, "the flag's place");

            using (Client late = Playing.Join(session.Token("spectator")))
            {
                var other = new FakeEngine();
                using var second = SceneMirror.Create(late.View, other, Axes.Unity);
                second.Update();
                other.CheckIsUnityCopyOf(late.View);
            }

            client.Say("move");
            Until("it shows the next scene", () => client.View.TryFindEntity("van", out _) && client.Status == ClientStatus.Playing);
            Check.Equal((engine.Images.Count, cloth.IndexCount), (0, 0));
            mirror.Dispose();
            Check.Equal(engine.Count, 0);
        }

        /// <summary>A front face is clockwise to Unity and Godot, and anticlockwise to Unreal; left-handed axes turn the sign.</summary>
        public static void TrianglesFaceOutwardInEachEngine()
        {
            using var session = new Session();
            using Client client = Playing.Join(session.Token("spectator"));
            float ownV = 0;
            foreach ((Axes axes, int sign) in new[] { (Axes.Gltf, 1), (Axes.Unity, 1), (Axes.Godot, -1), (Axes.Unreal, -1) })
            {
                var engine = new FakeEngine();
                using var mirror = SceneMirror.Create(client.View, engine, axes);
                mirror.Update();
                FakeEngine.Mesh deck = engine.Instances.Single(each => each.Material.Name == "planks").Mesh;
                Check.Near(deck.Facing, sign * 400.0 * 400 * axes.UnitsInMetre * axes.UnitsInMetre, 1000);
                Check.Equal(Math.Sign(engine.Effects[(int)EffectMaterial.Cloth].Facing), sign, "the flag's winding");
                if (axes == Axes.Gltf) ownV = deck.Uv.Y;
                Check.Equal(deck.Uv.Y, axes == Axes.Unity ? 1 - ownV : ownV);
            }
        }

        public static void ASteadyFrameAllocatesNothing()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            GC.KeepAlive(new byte[1]);
            Check.That(GC.GetAllocatedBytesForCurrentThread() > before, "this runtime counts even a small allocation");

            using var session = new Session();
            using Client client = Playing.Join(session.Token());
            View view = client.View;
            var engine = new FakeEngine();
            using var mirror = SceneMirror.Create(view, engine, Axes.Unity);
            long Frame()
            {
                Thread.Sleep(10);
                long start = GC.GetAllocatedBytesForCurrentThread();
                client.Update();
                client.SetInput(new Input { Throttle = -0.2f, Buttons = 1 });
                mirror.Update();
                view.TryFindMainBody(client.Seat.GetValueOrDefault(), out Body car);
                mirror.Effects.SetViewpoint(new Viewpoint { Position = car.Position });
                view.CastRay(car.Position, car.Position + Vector3.One, out _, stackalloc uint[] { car.Entity });
                view.SweepSphere(car.Position, car.Position + Vector3.One, 0.3, out _);
                _ = view.OverlapSphere(car.Position, 2).Length + view.Drawables().Length + view.Bodies().Length + view.Hits().Length
                    + view.Wheels().Length + view.Bones().Length + view.Data("joined").Length + client.OwnData("secret").Length
                    + client.Messages().Length + client.TakeDatagrams().Length + mirror.Effects.Dust().Length + client.Statistics.RoundTripMs;
                _ = view.TryFindEntity("car", out Entity entity) && entity.Name.Is("car");
                return GC.GetAllocatedBytesForCurrentThread() - start;
            }
            for (int frame = 0; frame < 6000 && view.BodyOf("car").Position.Z > -0.2; frame++) Frame();
            (int moves, int meshUpdates) = (engine.Moves, engine.MeshUpdates);
            long allocated = 0;
            for (int frame = 0; frame < 60; frame++) allocated += Frame();
            Check.Equal(allocated, 0, "the count of bytes");
            Check.That(client.Status == ClientStatus.Playing && engine.Moves > moves && engine.MeshUpdates > meshUpdates, "things moved meanwhile");
        }
    }
}
