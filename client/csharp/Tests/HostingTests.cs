using System;
using System.IO;
using System.Linq;
using System.Text;

namespace Crumple.Tests
{
    internal static class HostingTests
    {
        public static void AHostedGameIsRecordedAndPlaysBack()
        {
            string log = Path.Combine(Runner.Setting("SCRATCH"), "gämé.crlog");
            using (var server = new LocalServer(new LocalServerOptions { Scene = Path.Combine(Session.Scenes, "yard.toml"), Log = log }))
            using (Client client = Playing.Join(server.Token("ann"), new ClientOptions { Predict = false }))
            {
                client.SetInput(new Input { Throttle = 1, Boost = true });
                client.Until("the wall breaks", () => client.View.Has(HitKind.Break));
                Check.Equal(Encoding.UTF8.GetString(client.View.Data("joined")), "ann");
                Check.Equal(server.TakeProblem(), null);
                client.Say("fail");
                string? problem = null;
                client.Until("the script's error is reported", () => (problem = server.TakeProblem()) != null);
                Check.That(problem!.Contains("asked to fail") && server.IsRunning, "the session goes on");
                client.Say("finish");
                client.Until("the rules end it", () => client.Status == ClientStatus.Ended);
                Check.That(client.EndReason.Contains("time is up"), "the player is told why");
            }

            using var playback = new Playback(log);
            var engine = new FakeEngine();
            using var mirror = SceneMirror.Create(playback.View, engine, Axes.Unity);
            TimelineEvent broken = playback.Events().ToArray().First(each => each.Type.Is("break"));
            Check.Equal((broken.EntityName.ToString(), broken.HasPosition, playback.Warning), ("wall", true, ""));
            long tick = broken.Tick;
            var random = new Random(2);
            for (int move = 0; move < 20; move++)
            {
                if (move % 2 == 0) playback.Seek(playback.FirstTick + random.NextDouble() * playback.LastTick);
                else playback.Update(0.1);
                mirror.Update();
                engine.CheckIsUnityCopyOf(playback.View);
            }
            playback.Seek(tick - 0.5);
            playback.Step(-1);
            Check.Equal((playback.View.Tick, playback.Paused), (tick - 1, true));
            Check.That(playback.Players()[0].Name.Is("ann") && playback.Inputs()[0] is { Throttle: 1, Boost: true }, "it knows who drove");
            (playback.Paused, playback.Speed) = (false, 0.5);
            playback.Update(1 / 30.0);
            Check.Near(playback.View.Tick, tick, 1e-9);

            File.WriteAllBytes(log, new byte[new FileInfo(log).Length]);
            Check.Throws<CrumpleException>(() => playback.Seek(0), "gämé.crlog");
        }

        public static void HostingSaysWhatIsWrong()
        {
            Check.Throws<CrumpleException>(() => _ = new LocalServer(new LocalServerOptions { Scene = "missing.toml" }), "missing.toml");
            var server = new LocalServer(new LocalServerOptions { Scene = Path.Combine(Session.Scenes, "annex.toml") });
            Check.Throws<CrumpleException>(() => server.Token(data: new byte[129]), "128");
            using Client watcher = Playing.Join(server.Token(spectator: true));
            Check.Equal(watcher.Seat, null);
            server.Dispose();
            watcher.Until("the client is told", () => watcher.Status == ClientStatus.Ended);
            Check.Throws<ObjectDisposedException>(() => server.Token());
        }
    }
}
