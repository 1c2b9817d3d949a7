using System;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Crumple.Tests
{
    internal static class LayoutTests
    {
        private const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        /// <summary>A line is a struct's name and size, and NAME:OFFSET:SIZE for each field, as the C compiler has them.</summary>
        public static void EveryStructIsLaidOutAsInC()
        {
            string[] lines = File.ReadAllLines(Runner.Setting("LAYOUTS"));
            Check.That(lines.Length > 40, "the structs are listed");
            foreach (string[] words in lines.Select(line => line.Split(' ')))
            {
                Type type = typeof(Client).Assembly.GetType("Crumple." + words[0], throwOnError: true);
                Check.Equal($"{SizeInMemory(type)} {Marshal.SizeOf(type)}", $"{words[1]} {words[1]}", $"the size of {type}");
                Check.Equal(string.Join(" ", type.GetFields(Fields).Select(Describe)), string.Join(" ", words.Skip(2)), type.Name);
            }
        }

        private static string Describe(FieldInfo field)
        {
            string name = field.Name.TrimStart('_');
            return $"{char.ToUpperInvariant(name[0])}{name[1..]}:{Marshal.OffsetOf(field.DeclaringType, field.Name)}:{SizeInMemory(field.FieldType)}";
        }

        /// <summary>The library writes into the runtime's own arrays, so this counts, and not only the marshaller's size.</summary>
        private static int SizeInMemory(Type type) => type.IsPointer
            ? IntPtr.Size
            : (int)typeof(LayoutTests).GetMethod(nameof(SizeOf), BindingFlags.NonPublic | BindingFlags.Static).MakeGenericMethod(type).Invoke(null, null);

        private static int SizeOf<T>() where T : struct => MemoryMarshal.AsBytes(new T[1].AsSpan()).Length;
    }
}
