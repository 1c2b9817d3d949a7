using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;

namespace Crumple.Tests
{
    /// <summary>Runs each public method of each class whose name ends in "Tests". scripts/check_csharp.py starts it.</summary>
    internal static class Runner
    {
        public static string Setting(string name) =>
            Environment.GetEnvironmentVariable("CRUMPLE_TEST_" + name) ?? throw new InvalidOperationException($"no {name}: run scripts/check_csharp.py");

        private static int Main(string[] wanted)
        {
            MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
                .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
                .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
                .Where(test => wanted.Length == 0 || wanted.Any(test.Name.Contains))
                .ToArray();
            int failures = tests.Count(test => !Passes(test));
            Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests pass");
            return failures == 0 && tests.Length > 0 ? 0 : 1;
        }

        private static bool Passes(MethodInfo test)
        {
            var clock = Stopwatch.StartNew();
            try
            {
                test.Invoke(null, null);
                Console.WriteLine($"ok      {test.Name} ({clock.ElapsedMilliseconds} ms)");
                return true;
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"FAILED  {test.Name}: {failure.InnerException}");
                return false;
            }
        }
    }

    internal static class Check
    {
        public static void That(bool isSo, string claim)
        {
            if (!isSo) throw new InvalidOperationException($"it is not so that {claim}");
        }

        public static void Equal<T>(T actual, T expected, string what = "the value")
        {
            if (!EqualityComparer<T>.Default.Equals(actual, expected))
                throw new InvalidOperationException($"{what} is {actual}, and not {expected}");
        }

        public static void Near(double actual, double expected, double tolerance, string what = "the value") =>
            That(Math.Abs(actual - expected) <= tolerance, $"{what}, {actual}, is within {tolerance} of {expected}");

        public static void Throws<T>(Action action, string words = "") where T : Exception
        {
            try
            {
                action();
            }
            catch (T error)
            {
                That(error.Message.Contains(words), $"\"{error.Message}\" says \"{words}\"");
                return;
            }
            That(false, $"it throws {typeof(T).Name}");
        }
    }
}
