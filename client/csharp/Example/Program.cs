using System;
using System.Threading;
using Crumple;

// Joins with the token that it is given, or else hosts a derby of its own. It drives until something breaks.
using LocalServer? server = args.Length == 0 ? new LocalServer() : null;
using var client = new Client(server?.Token() ?? Client.TokenFromBase64(args[0]));
using var changes = new Changes(client.View);

while (client.Update() != ClientStatus.Ended)
{
    client.SetInput(new Input { Throttle = 1 });

    changes.Update();
    foreach (Change change in changes.Entities())
    {
        if (change.Kind == ChangeKind.Added && change.Id == client.Seat && client.View.TryFindEntity(change.Id, out Entity car))
            Console.WriteLine($"driving {car.Name}");
    }
    foreach (Hit hit in client.View.Hits())
    {
        if (hit.Kind != HitKind.Break || !client.View.TryFindEntity(hit.Entity, out Entity broken)) continue;
        Console.WriteLine($"{broken.Name} breaks");
        return 0;
    }
    Thread.Sleep(16);
}
Console.WriteLine(client.EndReason);
return 1;
