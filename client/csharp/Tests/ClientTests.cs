using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Crumple.Tests
{
    internal static class ClientTests
    {
        public static void APlayerDrivesThroughAWallWithPrediction()
        {
            using var session = new Session();
            using Client client = Playing.Join(session.Token(), new ClientOptions { AddedLatencyMs = 40 });
            View view = client.View;
            Check.Equal(client.Seat, view.IdOf("car"));
            Check.Equal(view.TickRate, 60);
            client.SetInput(new Input { Throttle = 1 });
            client.Until("the wall breaks", () => view.Has(HitKind.Break));
            Hit hit = view.Hits().ToArray().First(each => each.Kind == HitKind.Break);
            Check.Equal(hit.Entity, view.IdOf("wall"));
            Check.Near(hit.Position.Z, 6, 1);
            Check.That(view.BodyOf("car").Predicted && view.Vehicles()[0].Speed > 1, "the car moves ahead of the server");
            Check.Equal((uint)view.Wheels().Length, view.Vehicles()[0].WheelCount);
            Check.That(view.Bodies().ToArray().Any(body => body.HasPieces && body.Pieces.Length is > 0 and < 12), "a body has some of the pieces");
            Check.That(client.Statistics is { RoundTripMs: > 35, StructureMismatches: 0, Resuming: false }, "the link is as it was set");
        }

        public static void MessagesAndDataKeepTheirBytes()
        {
            using var session = new Session();
            using Client client = Playing.Join(session.Token());
            byte[] message = Enumerable.Range(0, 900).Select(i => (byte)i).ToArray();
            Check.That(client.SendMessage(message) && !client.SendMessage(new byte[901]), "900 bytes are the most");
            client.Until("it comes back", () => client.Messages().Length == 1);
            Check.That(client.Messages()[0].Bytes.SequenceEqual(message), "it is the same");

            client.Until("it has its own data", () => !client.OwnData("secret").IsEmpty);
            byte[] secret = { (byte)'a', 0, (byte)'b' };
            Check.That(client.OwnData("secret").SequenceEqual(secret) && client.AllOwnData()[0].Value.SequenceEqual(secret), "it is whole");
            Check.That(client.AllOwnData()[0].Key.Is("secret") && !client.AllOwnData()[0].Key.Is("secreT"), "its key is that");
            Check.That(client.OwnData("none").IsEmpty && client.View.Data("none").IsEmpty, "a key that is not set is empty");
            Check.That(client.View.TryFindEntity("wänderer", out Entity person) && person.Name.Is("wänderer"), "names are UTF-8");
            Check.Equal((person.Name.ToString(), person.Kind), ("wänderer", EntityKind.Character));
        }

        public static void QueriesMeetWhatIsShown()
        {
            using var session = new Session();
            using Client client = Playing.Join(session.Token());
            View view = client.View;
            var above = new Double3(-8, 9, 0);
            var below = new Double3(-8, -1, 0);
            Check.That(view.CastRay(above, below, out RayHit hit), "a ray hits");
            Check.Equal((hit.Entity, hit.Limb), (view.IdOf("wänderer"), "head"));
            Check.That(view.SweepSphere(above, below, 0.5, out hit, new[] { view.IdOf("wänderer") }), "a ball hits");
            Check.Equal((hit.Entity, hit.Normal), (view.IdOf("deck"), Vector3.UnitY));
            Check.Near(hit.Distance, 8.5, 0.01);
            Check.That(!view.CastRay(above, below, out _, mask: 0), "no layer is met");
            Check.Equal(view.OverlapSphere(new Double3(-8, 0, 0), 1).Length, 2);
            Check.Throws<ArgumentOutOfRangeException>(() => view.OverlapSphere(above, double.NaN));

            Check.That(!view.TryFindSeating(view.IdOf("wänderer"), out _) && view.Bones()[0].Parent == -1, "it stands");
            Check.Equal((uint)view.Bones().Length, view.Characters()[0].BoneCount);
            client.Say("board");
            client.Until("it sits", () => view.TryFindSeating(view.IdOf("wänderer"), out Seating seating) && seating.Place == 1);
            Check.Equal((view.Waters()[0].Waves[0].Length, view.Flags().Length), (3f, 1));
            Check.That(view.Colliders().Length > 0 && view.Bonds().Length > 0 && view.Zones()[0].Name.Is("front"), "the other lists are there");
        }

        public static void AGamesOwnMeshTakesTheDents()
        {
            using var session = new Session();
            using Client client = Playing.Join(session.Token());
            client.Say("dent");
            client.Until("the car is dented", () => !client.View.Lattices()[0].Offsets.IsEmpty);
            Lattice lattice = client.View.Lattices()[0];
            Check.Equal((uint)lattice.Offsets.Length, (lattice.Cells.X + 1) * (lattice.Cells.Y + 1) * (lattice.Cells.Z + 1));
            RenderVertex[] Nose() => new[] { new Vector3(0, 0.6f, 2.2f), new Vector3(0.3f, 0.6f, 2.2f), new Vector3(0, 0.8f, 2.2f) }
                .Select(position => new RenderVertex { Position = position, Normal = Vector3.UnitZ }).ToArray();
            uint[] triangle = { 0, 1, 2 };
            RenderVertex[] smooth = Nose();
            RenderVertex[] creased = Nose();
            OwnMeshes.Deform(lattice, smooth);
            OwnMeshes.Crease(lattice, creased, triangle, new VertexDamage[3]);
            Check.That(smooth[0].Position.Z < 2.19f && creased[0].Position.Z < 2.19f, "the nose is pushed in");
            Check.Throws<ArgumentException>(() => OwnMeshes.Crease(lattice, creased, triangle, new VertexDamage[2]));
            Check.That(OwnMeshes.Craze(new Pane { State = PaneState.Cracked }, Nose(), triangle, default) > 0, "a cracked pane has cracks");
        }

        public static void TheGameCanCarryTheDatagrams()
        {
            using var session = new Session();
            using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
            using var client = new Client(session.Token(), new ClientOptions { OwnTransport = true });
            var buffer = new byte[1500];
            void Carry()
            {
                foreach (Datagram datagram in client.TakeDatagrams())
                    socket.SendTo(datagram.Bytes.ToArray(), new IPEndPoint(IPAddress.Parse(datagram.Host.ToString()), (int)datagram.Port));
                while (socket.Available > 0) Check.That(client.ReceiveDatagram(buffer.AsSpan(0, socket.Receive(buffer))), "it is queued");
            }
            client.SetInput(new Input { Throttle = -1 });
            client.Until("the car reverses", () =>
            {
                Carry();
                return client.Seat is uint seat && client.View.TryFindMainBody(seat, out Body car) && car.Position.Z < -0.3;
            });
            client.Leave();
            Carry();
            Check.Equal((client.Status, client.TakeDatagrams().Length), (ClientStatus.Ended, 0));
            TakeTheCar(session);
        }

        public static void AClientThatIsNeverDisposedLeavesWhenItIsCollected()
        {
            using var session = new Session();
            WeakReference? forgotten = null;
            // On a thread of its own, since Mono takes whatever is left on a stack for a reference.
            var thread = new Thread(() => forgotten = JoinAndForget(session));
            thread.Start();
            thread.Join();
            for (int round = 0; round < 3; round++)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
            Check.That(forgotten is { IsAlive: false }, "it is collected");
            TakeTheCar(session);
        }

        public static void MistakesAreExceptionsThatSayWhy()
        {
            Check.That(Client.Version.Split('.').Length == 3, "the library has a version");
            Check.Throws<CrumpleException>(() => _ = new Client(new byte[10]), "token");
            Check.Throws<CrumpleException>(() => Client.TokenFromBase64("junk"), "Base64");
            using var session = new Session();
            Check.Throws<CrumpleException>(() => _ = new Client(session.Token(), new ClientOptions { Packs = { "nö such.pack" } }), "nö such.pack");
            Check.Throws<CrumpleException>(() => _ = new Playback(Path.Combine(Session.Scenes, "yard.toml")), "yard.toml");
            Check.Throws<ArgumentException>(() => _ = new Playback("a\0b"));

            Client client = Playing.Join(session.Token("spectator"));
            using var changes = new Changes(client.View);
            using var effects = new Effects(client.View);
            Check.Equal(client.Seat, null);
            Check.Throws<CrumpleException>(() => client.SetConditions(-1, 0, 0), "latency");
            Check.Throws<CrumpleException>(() => effects.SetSettings(new EffectsSettings { Detail = 1000 }), "detail");
            changes.Update();
            int instances = changes.Instances().Length;
            client.Dispose();
            client.Dispose();
            Check.Throws<ObjectDisposedException>(() => client.Update());
            Check.Throws<ObjectDisposedException>(() => client.View.Drawables());
            Check.Throws<ObjectDisposedException>(() => _ = new Changes(client.View));
            changes.Update();
            Check.Equal(changes.Instances().ToArray().Count(change => change.Kind == ChangeKind.Removed), instances);
            Check.That(instances > 0 && effects.Latest().Number > 0, "readers outlive their view");
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static WeakReference JoinAndForget(Session session) => new(Playing.Join(session.Token()));

        /// <summary>Had the last player not said goodbye, the car would be kept for them, and this one would walk.</summary>
        private static void TakeTheCar(Session session)
        {
            using Client next = Playing.Join(session.Token());
            Check.Equal(next.Seat, next.View.IdOf("car"));
        }
    }
}
