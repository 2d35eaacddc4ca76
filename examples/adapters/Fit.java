// Weka 3.6, which has C-SVC and epsilon-SVR. It needs Gson too.
//   apt install default-jdk-headless weka libgoogle-gson-java
//   export CLASSPATH=/usr/share/java/weka.jar:/usr/share/java/gson.jar
//   svmcheck test --command "java Fit.java" --kernels linear,rbf --kind regression
import com.google.gson.*;
import java.util.*;
import weka.classifiers.functions.*;
import weka.classifiers.functions.supportVector.*;
import weka.core.*;

public class Fit {
    static class KernelChoice { String name; double gamma; }
    static class Problem { String kind; double C, epsilon; Double nu; KernelChoice kernel; }
    static class Case { double[][] X; double[] y; Problem problem; }

    static Map<String, Object> fit(double[][] X, double[] y, Problem p) throws Exception {
        if (p.nu != null) throw new Exception("Weka has no SVM with nu");
        boolean regression = "regression".equals(p.kind), linear = p.kernel.name.equals("linear");
        if (!linear && !p.kernel.name.equals("rbf")) throw new Exception("The kernel must be linear or rbf");
        int d = X[0].length;
        var arff = new StringBuilder("@relation r\n");
        for (int j = 0; j < d; j++) arff.append("@attribute x" + j + " real\n");
        arff.append("@attribute y " + (regression ? "real" : "{-1.0,1.0}") + "\n@data\n");
        for (int i = 0; i < X.length; i++) {
            for (double x : X[i]) arff.append(x + ",");
            arff.append(y[i] + "\n");
        }
        var data = new Instances(new java.io.StringReader(arff.toString()));
        data.setClassIndex(d);

        // Without -N 2 it would rescale the data, and so solve another problem.
        String kernel = linear ? PolyKernel.class.getName() : RBFKernel.class.getName() + " -G " + p.kernel.gamma;
        String optimizer = RegSMOImproved.class.getName() + " -T 1e-6 -V -L " + p.epsilon;
        var svm = regression ? new SMOreg() : new SMO();
        svm.setOptions(new String[] {"-N", "2", "-C", "" + p.C, "-K", kernel, regression ? "-I" : "-L", regression ? optimizer : "1e-6"});
        svm.buildClassifier(data);

        return regression ? solution(((SMOreg) svm).getRegOptimizer(), linear, d)
            : solution(Fit.<SMO.BinarySMO[][]>field(svm, "m_classifiers")[0][1], linear, d);
    }

    /** A linear model keeps only w. The other's rows have been shuffled. */
    static Map<String, Object> solution(SMO.BinarySMO model, boolean linear, int d) throws Exception {
        double b = -Fit.<Double>field(model, "m_b");
        if (linear) {
            var w = new SparseInstance(1, field(model, "m_sparseWeights"), field(model, "m_sparseIndices"), d);
            return Map.of("w", w.toDoubleArray(), "b", b);
        }
        double[] alpha = field(model, "m_alpha"), y = field(model, "m_class"), coef = new double[y.length];
        Instances data = field(model, "m_data");
        double[][] rows = new double[y.length][];
        Arrays.setAll(rows, i -> Arrays.copyOf(data.instance(i).toDoubleArray(), d));
        Arrays.setAll(coef, i -> alpha[i] * y[i]);
        return Map.of("dual_coef", coef, "support_vectors", rows, "b", b);
    }

    static Map<String, Object> solution(RegOptimizer model, boolean linear, int d) throws Exception {
        double b = -Fit.<Double>field(model, "m_b");
        if (linear) return Map.of("w", Arrays.copyOf(Fit.<double[]>field(model, "m_weights"), d), "b", b);
        double[] coef = new double[model.m_alpha.length];
        Arrays.setAll(coef, i -> model.m_alpha[i] - model.m_alphaStar[i]);
        return Map.of("dual_coef", coef, "b", b);
    }

    /** Weka has no getter for most of a model. */
    @SuppressWarnings("unchecked")
    static <T> T field(Object model, String name) throws Exception {
        var field = (model instanceof RegOptimizer ? RegOptimizer.class : model.getClass()).getDeclaredField(name);
        field.setAccessible(true);
        return (T) field.get(model);
    }

    public static void main(String[] arguments) {
        Gson json = new GsonBuilder().serializeSpecialFloatingPointValues().create();
        for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
            Case given = json.fromJson(lines.nextLine(), Case.class);
            try {
                System.out.println(json.toJson(fit(given.X, given.y, given.problem)));
            } catch (Exception error) {
                System.out.println(json.toJson(Map.of("error", error.toString())));
            }
        }
    }
}
