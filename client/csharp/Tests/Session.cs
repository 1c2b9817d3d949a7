using System;
using System.IO;
using System.Net;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;

namespace Crumple.Tests
{
    /// <summary>A session of its own in the yard, on the server that the script has started.</summary>
    internal sealed class Session : IDisposable
    {
        private readonly string _name = "test-" + Guid.NewGuid().ToString("N")[..8];

        public Session() => Call("POST", "", $"{{\"name\": \"{_name}\", \"scene\": \"yard\"}}");

        public static string Scenes => Path.Combine(Runner.Setting("ROOT"), "client", "csharp", "Tests", "scenes");

        public byte[] Token(string role = "player") =>
            Client.TokenFromBase64(Regex.Match(Call("POST", $"/{_name}/tokens", $"{{\"role\": \"{role}\"}}"), "\"token\": ?\"(.*?)\"").Groups[1].Value);

        public void Dispose() => Call("DELETE", $"/{_name}", "");

        private static string Call(string method, string path, string body)
        {
            using var web = new WebClient { Proxy = null };
            web.Headers["Authorization"] = "Bearer " + Runner.Setting("ADMIN_TOKEN");
            return web.UploadString(Runner.Setting("URL") + "/v1/sessions" + path, method, body);
        }
    }

    internal static class Playing
    {
        /// <summary>It waits long enough for a busy machine.</summary>
        public static void Until(this Client client, string goal, Func<bool> isReached)
        {
            for (int frame = 0; frame < 6000; frame++)
            {
                ClientStatus status = client.Update();
                if (isReached()) return;
                if (status == ClientStatus.Ended) break;
                Thread.Sleep(10);
            }
            Check.That(false, $"{goal} ({client.Status}: {client.EndReason})");
        }

        public static Client Join(byte[] token, ClientOptions? options = null)
        {
            var client = new Client(token, options);
            client.Until("it joins", () => client.Status == ClientStatus.Playing && client.View.Entities().Length > 0);
            return client;
        }

        public static void Say(this Client client, string message) => Check.That(client.SendMessage(Encoding.UTF8.GetBytes(message)), "it is sent");

        public static uint IdOf(this View view, string name)
        {
            Check.That(view.TryFindEntity(name, out Entity entity), $"there is a {name}");
            return entity.Id;
        }

        public static Body BodyOf(this View view, string name) => view.TryFindMainBody(view.IdOf(name), out Body body) ? body : default;

        public static bool Has(this View view, HitKind kind) => Array.Exists(view.Hits().ToArray(), hit => hit.Kind == kind);
    }
}
